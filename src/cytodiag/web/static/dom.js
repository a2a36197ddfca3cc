// Drawing the page. Strings only ever become text nodes, so a user's text is never markup.

export const $ = (id) => document.getElementById(id);

/** Describes an element. A child that is false keeps its place, so its neighbours stay put. */
export const el = (tag, properties = {}, ...children) => ({ tag, properties, children: children.flat(Infinity) });

/** Makes `parent` match the descriptions. What can stay does, with its focus and its cursor. */
export function patch(parent, children) {
  children.forEach((child, at) => {
    const old = parent.childNodes[at];
    const node = child?.tag ? element(old, child) : text(old, child || "");
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function text(old, data) {
  if (!(old instanceof Text)) return new Text(data);
  if (old.data !== data) old.data = data;
  return old;
}

function element(old, { tag, properties: { style, ...wanted }, children }) {
  const alike =
    old?.localName === tag && old.id === (wanted.id ?? "") && `${Object.keys(old.drawn)}` === `${Object.keys(wanted)}`;
  const node = alike ? old : document.createElement(tag);
  patch(node, children);
  for (const [name, value] of Object.entries(wanted)) {
    const now = name === "value" || name === "checked" ? node[name] : node.drawn?.[name];
    if (now !== value) node[name] = value;
  }
  Object.assign(node.style, style);
  return Object.assign(node, { drawn: wanted });
}

export const button = (label, onclick, more) => el("button", { type: "button", onclick, ...more }, label);
export const row = (...children) => el("div", { className: "row" }, ...children);
export const note = (...text) => el("p", { className: "note" }, ...text);
export const warning = (text, id = "") => text && el("p", { id, className: "problem", role: "alert" }, text);
export const step = (number, title) => el("h2", { tabIndex: -1 }, el("span", {}, `${number}`), ` ${title}`);

export const tick = (label, checked, choose, more) =>
  el(
    "label",
    { className: "tick" },
    el("input", { type: "checkbox", checked, onchange: (e) => choose(e.target.checked), ...more }),
    label,
  );

/** Choices are values, or [value, label] pairs. What is chosen is always among them. */
export function select(choices, chosen, choose, more) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  if (!pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  const options = pairs.map(([value, label]) => el("option", { value }, label));
  return el("select", { value: chosen, onchange: (e) => choose(e.target.value), ...more }, options);
}

/** `take` gets the chosen files, even when they are the same ones again. */
export function drop(title, advice, take, more, className = "") {
  const onchange = ({ target }) => {
    const files = [...target.files];
    target.value = "";
    if (files.length) take(files);
  };
  const input = el("input", { type: "file", onchange, ...more });
  return el("label", { className: `drop ${className}` }, input, el("b", {}, title), el("span", {}, advice));
}

/** A titled line of a definition list; nothing if there is nothing to say. */
export function entry(title, texts, className = "") {
  const body =
    texts.length > 1
      ? el(
          "ul",
          {},
          texts.map((text) => el("li", {}, text)),
        )
      : texts;
  return texts.length > 0 && el("div", { className }, el("dt", {}, title), el("dd", {}, body));
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const toggled = (names, name, on) => [...(names ?? []).filter((n) => n !== name), ...(on ? [name] : [])];

/** Brings a step into view, for the eye and for the keyboard. */
export function reveal(id) {
  const heading = $(id)?.querySelector("h2");
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView({ block: "start" });
}
