// Building the page. Strings only ever become text nodes, so a user's text is never markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, { style, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.style, style);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
  return node;
}

/** Choices are values, or [value, label] pairs. */
export function setChoices(select, choices, chosen = "") {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  fill(select, pairs.map(([value, label]) => el("option", { value }, label)));
  select.value = pairs.some(([value]) => value === chosen) ? chosen : (pairs[0]?.[0] ?? "");
  return select;
}

export const tick = (label, properties) =>
  el("label", { className: "tick" }, el("input", { type: "checkbox", ...properties }), label);

export const ticked = (box) => [...box.querySelectorAll(":checked")].map((input) => input.value);

/** A titled line of a definition list; nothing if there is nothing to say. */
export function entry(title, texts, className = "") {
  const body = texts.length > 1 ? el("ul", {}, texts.map((text) => el("li", {}, text))) : texts;
  return texts.length > 0 && el("div", { className }, el("dt", {}, title), el("dd", {}, body));
}

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Calls `take` with each chosen file, even when it is the same one again. */
export function onFile(input, take) {
  input.onchange = () => {
    const [file] = input.files;
    input.value = "";
    if (file) take(file);
  };
}

/** A form's filled fields as the API's file settings. */
export function fileSettings(form) {
  const settings = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  return { ...settings, missing: settings.missing?.split(";").map((code) => code.trim()) ?? [] };
}

/** Brings a step into view, for the eye and for the keyboard. */
export function reveal(node) {
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "start" });
}

/** Each doubt about a column, with a button for each answer. `choose` takes the answer's options. */
export function decisions(doubts, choose) {
  const button = ({ action, options }) =>
    el("button", { type: "button", onclick: () => choose(options) }, action[0].toUpperCase() + action.slice(1));
  return doubts.map(({ problem, answers }) =>
    el("div", { className: "doubt" }, el("p", {}, problem), el("div", { className: "row" }, ...answers.map(button))),
  );
}
