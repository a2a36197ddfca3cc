// The form for one case, and pasting a row into it.

import { call, Refusal } from "./client.js";
import { $, button, el, note, row, select, warning } from "./dom.js";
import { look } from "./jobs.js";
import { scoringQuery } from "./model.js";
import { problem } from "./options.js";
import { outcome } from "./outcome.js";
import { act, acted, answer, forget, redraw, same, state } from "./state.js";

// Outside the state, as a browser may write that to its disk.
let values = new Map(),
  pasted = "",
  asked = null;

const caseFor = (model) => Object.fromEntries(model.features.map(({ name }) => [name, values.get(name) ?? ""]));
const choicesOf = (model, { name, categories }) =>
  categories ?? (Object.hasOwn(model.codes, name) ? model.codes[name].map(String) : null);

function fill(given) {
  values = new Map(Object.entries(given).map(([name, value]) => [name, `${value ?? ""}`]));
  redraw();
}

function startOver(given) {
  forget(pasting());
  pasted = "";
  fill(given);
}

export function caseSection(model) {
  const own = caseFor(model);
  const { value, refusal } = (same(asked?.inputs, [state.model.id, own]) && score(model, own)) || {};
  const onsubmit = async (event) => {
    event.preventDefault(); // or the browser would put the values in the address
    await acted(pasting()).settled;
    asked = { inputs: [state.model.id, caseFor(model)], at: Date.now() };
    await score(model, caseFor(model)).settled;
    redraw(() => {
      $("outcome")?.scrollIntoView({ block: "nearest" });
      document.querySelector("#features [aria-invalid=true]")?.focus();
    });
  };
  const typical = () =>
    startOver(
      Object.fromEntries(
        model.features.map((f) => [f.name, f.categories ? f.typical : Number(f.typical.toPrecision(6))]),
      ),
    );
  const form = el(
    "form",
    { autocomplete: "off", onsubmit },
    pasteBox(),
    el(
      "div",
      { id: "features", className: "fields" },
      model.features.map((feature) => field(model, feature, own[feature.name], refusal)),
    ),
    note("Under each number is its range in training. Leave a value blank if it is not known."),
    problem(refusal, "case-problem"),
    el(
      "div",
      { className: "row actions" },
      el("button", { className: "primary" }, "Score this case"),
      button("Typical values", typical),
      button("Clear", () => startOver({})),
    ),
  );
  const shown = value
    ? outcome(value.model, own, value.score)
    : el("span", { className: "quiet" }, "The risk, the decision and the reasons appear here.");
  return el(
    "section",
    {},
    el("h2", {}, "One case"),
    el("div", { className: "case" }, form, el("div", { id: "outcome", role: "status" }, shown)),
  );
}

function score(model, own) {
  return answer("case", [asked, state.scoring], async () => {
    const stray = model.features.find((feature) => !understood(model, feature, own[feature.name]));
    if (stray)
      throw new Refusal({
        detail: `“${own[stray.name]}” is not a value of ${stray.name} that the model knows. Choose one, or “not known”.`,
        field: stray.name,
        status: 422,
      });
    // In a file, a tick box's blank means no. Here a blank is not known.
    const body = Object.fromEntries(Object.entries(own).map(([name, text]) => [name, text.trim() || "NA"]));
    const query = scoringQuery();
    const [score, at] = await Promise.all([
      call(`/api/predict${query}&explain=true`, body),
      call(`/api/model${query}`),
    ]).finally(look);
    return { score, model: at };
  });
}

const understood = (model, feature, value) => !value || (choicesOf(model, feature)?.includes(value) ?? true);

// Numbers are text fields, so that the server reads them as it reads a file's: 12,5 is 12.5.
function field(model, feature, value, refusal) {
  const { name, low, high } = feature,
    choices = choicesOf(model, feature);
  const choose = (text) => fill({ ...Object.fromEntries(values), [name]: text });
  const ariaInvalid = `${unread().includes(name) || refusal?.field === name || !understood(model, feature, value)}`;
  const short = (number) => Number(number.toPrecision(5));
  const input = choices
    ? select([["", "not known"], ...choices], value, choose, { ariaInvalid })
    : el("input", { value, ariaInvalid, spellcheck: false, oninput: (e) => choose(e.target.value) });
  return el("label", {}, name, input, el("small", {}, choices ? "\u00a0" : `${short(low)} to ${short(high)}`));
}

const pasting = () => `paste ${state.model.id}`;

/** The pasted cells that were not understood, until they are corrected. */
function unread() {
  const { match } = acted(pasting());
  return match?.unread.filter((name) => match.values[name] === values.get(name)) ?? [];
}

/** The form stays as it is until the cells are matched beyond doubt. */
function readPasted() {
  if (!pasted.trim() || (acted(pasting()).text === pasted && !acted(pasting()).refusal)) return;
  const text = pasted,
    before = values;
  act(pasting(), async (isLatest) => {
    const read = await call(`/api/model/paste?model=${state.model.id}`, { text });
    if (isLatest() && read.case && values === before) use(read.matches[0]);
    return read;
  }).text = text;
}

function use(match) {
  Object.assign(acted(pasting()), { match, text: null });
  pasted = "";
  fill(match.values);
}

function pasteBox() {
  const { value, refusal, match } = acted(pasting());
  const oninput = ({ target, inputType }) => {
    pasted = target.value;
    if (inputType === "insertFromPaste") readPasted();
  };
  // Selected, so that the next paste replaces one that was refused.
  const onpaste = ({ target }) => target.select();
  const box = el("textarea", {
    rows: 1,
    wrap: "off",
    spellcheck: false,
    placeholder: "With or without its headings",
    value: pasted,
    oninput,
    onpaste,
    onchange: readPasted,
  });
  const choice = (one) =>
    el(
      "div",
      { className: "doubt" },
      el("p", {}, `As ${one.title}:`),
      cells(one),
      row(button("Use this order", () => use(one))),
    );
  return el(
    "div",
    { id: "paste" },
    el("label", {}, "Paste a spreadsheet row", box),
    problem(refusal),
    value &&
      !match &&
      el(
        "div",
        {},
        warning(
          "It is not clear which cell is which, so nothing was filled in. Choose below, or paste the headings too.",
        ),
        value.matches.map(choice),
      ),
    match &&
      el(
        "div",
        { role: "status" },
        note(`Matched ${value?.by_position ? "by position, as" : "by"} ${match.title}:`),
        cells(match),
      ),
    warning(unread().length > 0 && `Not understood, so please correct or clear: ${unread().join(", ")}.`),
  );
}

function cells(match) {
  const pair = ({ column, cell, used, odd }) =>
    el(
      "li",
      { className: odd ? "warning" : used ? "" : "quiet" },
      el("small", {}, column, !used && " (not used)"),
      " ",
      cell.trim() || "(empty)",
    );
  return el("ul", { className: "matched", tabIndex: 0, ariaLabel: "Each column and its cell" }, match.cells.map(pair));
}
