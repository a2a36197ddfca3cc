// Controls for the commands' options, made from their declaration. `options` holds them as typed.

import { Refusal, setup } from "./client.js";
import { button, capital, el, row, select, tick, toggled, warning } from "./dom.js";
import { change, folding, forgetRefusals, same, state } from "./state.js";

const about = setup.options;
const inPercent = (name) => about[name].bounds.lt === 1 || about[name].metavar === "LOW,HIGH";
const isNumber = (name) => ["int", "float"].includes(about[name].kind);
const listsColumns = (name) => about[name].metavar === "A,B" || name === "time"; // which may lie in two
export const labelOf = (name) => about[name].label;

export function set(owner, changes) {
  forgetRefusals();
  change(owner, { options: { ...owner.options, ...changes } });
}

function valueOf(name, typed) {
  if (Array.isArray(typed) && about[name].kind === "str") return typed.join(",") || null;
  if (typeof typed !== "string") return typed;
  const number = (text) =>
    Number.isFinite(+text) ? Number((text / (inPercent(name) ? 100 : 1)).toPrecision(15)) : text;
  const parts = (mark) =>
    typed
      .split(mark)
      .map((part) => part.trim())
      .filter(Boolean);
  if (!typed.trim()) return null;
  if (isNumber(name)) return number(typed.replace(",", ".").replace("%", ""));
  if (about[name].kind !== "list") return typed;
  // A semicolon parts numbers. Elsewhere it may belong to a label.
  return about[name].repeats ? parts(/\n|(?<=\d);(?=\s*-?\d)/) : parts(/[,;\s%]+/).map(number);
}

/** The API's body for these options, without those that have their defaults. */
export function bodyOf(names, options) {
  const values = names.map((name) => [name, valueOf(name, options[name]) ?? about[name].default]);
  return Object.fromEntries(values.filter(([name, value]) => !same(value, about[name].default)));
}

function faultIn(name, typed) {
  const {
    kind,
    metavar,
    expects,
    bounds: { ge = -Infinity, le = Infinity, gt = -Infinity, lt = Infinity },
  } = about[name];
  const value = valueOf(name, typed);
  const missing = typed === "" && setup.rules.indexOf(name) > 0; // the first would take its place
  if (value == null && !missing) return "";
  if (metavar === "LOW,HIGH") {
    const sound = value.length === 2 && 0 <= value[0] && value[0] <= value[1] && value[1] <= 1;
    return sound ? "" : `${labelOf(name)} must be a low and a high percentage, such as 10, 90.`;
  }
  if (["sensitivity", "specificity"].includes(name) && value > 0 && value <= 0.01)
    return `${labelOf(name)} is a percentage here. Type 80 for 80%, and not 0.8.`;
  const within = typeof value === "number" && ge <= value && value <= le && gt < value && value < lt;
  if (!isNumber(name) || (within && (kind === "float" || Number.isInteger(value)))) return "";
  return `${labelOf(name)} must be ${inPercent(name) ? "a percentage between 0 and 100" : expects || "a number"}.`;
}

/** As `bodyOf`, but it refuses what the server would, in the page's units. */
export function checkedBody(names, options) {
  const field = names.find((name) => faultIn(name, options[name]));
  if (field) throw new Refusal({ detail: faultIn(field, options[field]), field, status: 422 });
  return bodyOf(names, options);
}

function shown(name, value) {
  const one = (part) =>
    inPercent(name) && typeof part === "number" ? `${Number((100 * part).toPrecision(12))}%` : part;
  if (typeof value === "boolean") return value ? "yes" : "no";
  return [value]
    .flat()
    .map((part) => (name.startsWith("model") && setup.models[part]) || one(part))
    .join(", ");
}

export const described = (body) =>
  Object.entries(body).map(([name, value]) => `${labelOf(name)}: ${shown(name, value)}`);

export function differences(was, now) {
  const told = (name, body) =>
    name in body ? shown(name, body[name]) : shown(name, about[name].default ?? "") || "not set";
  const names = Object.keys({ ...was, ...now }).filter((name) => !same(was[name], now[name]));
  return names.map((name) => `${labelOf(name)} was ${told(name, was)}, and is now ${told(name, now)}.`).join(" ");
}

// Messages are written for the command line. These are the page's words for them.
const PHRASES = [
  [/ \((see )?--[a-z-]+( \w+|, --[a-z-]+)*\)/g, ""],
  [/with --fold-column .*/g, "with --fold-column"],
  [/([Tt]he) fold column/g, "$1 site column"],
  [/give --time A,B/g, "add both under --time"],
  [/(give )?--horizon none/g, (_, give) => `${give ? "choose " : ""}“No horizon” under “Follow-up and patient IDs”`],
  [/: --missing ('(.*)'|(.*))$/g, (...found) => `: type ${found[2] ?? found[3]} under --missing`],
  [/give --all-classes/g, "tick --all-classes"],
  [/: --preparation smear/g, ", choose smear under --preparation."],
  [/`cytodiag measure`/g, "cytodiag"],
  [/Give the folder of images in its place/g, "Upload the images in its place"],
  [/--masks/g, "“Your own outlines”"],
  [/left out by --ignore/g, "left out by you"],
  [/--(ignore|keep)\b/g, "its tick box under Columns"],
  [/--(categorical|numeric)\b/g, "“Read as” under Columns"],
  [/(validate )?--update/g, "“Update the model” under Validate"],
  [/ ?cytodiag inspect has the details\./g, ""],
  [/Use one from `cytodiag train`/g, "Train one under Study"],
];
const FLAG = /--([a-z-]+)/g;
const nameOf = (flag) => flag.replaceAll("-", "_");

export function forPage(message = "") {
  const text = PHRASES.reduce((sofar, [flag, words]) => sofar.replace(flag, words), message);
  return text.replace(FLAG, (whole, flag) => (about[nameOf(flag)] ? `“${labelOf(nameOf(flag))}”` : whole));
}

export const problem = (refusal, id) =>
  warning(refusal?.doubts.length ? "Please decide:" : forPage(refusal?.message), id);

/** The options that a refusal asks for, unless its buttons already give them. */
export function askedFor(refusal) {
  if (!refusal || refusal.doubts.length) return [];
  return [refusal.field, ...[...refusal.message.matchAll(FLAG)].map(([, flag]) => nameOf(flag))];
}

/** A button for each answer to a refusal. */
export function answersTo(refusal, owner) {
  const { field, candidates = [], doubts = [] } = refusal ?? {};
  const answer = ({ action, options }) => button(capital(action), () => set(owner, added(owner.options, options)));
  if (doubts.length) {
    return el(
      "div",
      {},
      doubts.map((d) => el("div", { className: "doubt" }, el("p", {}, forPage(d.problem)), row(d.answers.map(answer)))),
    );
  }
  const offered =
    field in about && !["target", "positive"].includes(field) && candidates.length > 0 && candidates.length <= 50;
  return (
    offered && row(candidates.map((value) => button(value, () => set(owner, added(owner.options, { [field]: value })))))
  );
}

function added(options, answer) {
  const joined = ([name, value]) => {
    if (about[name].kind === "bool") return [name, true];
    if (listsColumns(name)) return [name, toggled(options[name], value, true)];
    return [name, about[name].repeats ? `${options[name] ?? ""}\n${value}`.trim() : value];
  };
  return Object.fromEntries(Object.entries(answer).map(joined));
}

// Where the command line's help would not do.
const HINTS = {
  missing: "Such as -99, or glucose=0 for one column. One on each line.",
  decimal: "As in 12.5 or 12,5.",
  transpose: "And each measurement is a row.",
  folds: "The parts of the table that are each tested on in turn.",
  horizon: "Predict the event by this time, in the unit of the follow-up time.",
  features: "Keep only this many columns, so that fewer need measuring. Several sizes, such as 3, 5, 10, are compared.",
  reference: "An existing score, or a few columns, to beat. In a panel they come on top.",
  allow_patient_rows: "Let the stacked ensemble use models that store patients’ rows.",
  header: "A row number, or none.",
  separator: "A character, tab or space.",
  fold_column: "Test on one site at a time.",
  group_pattern:
    "Where IDs such as P12-2 name a visit, the part that is the patient. Choose one, or type a regular expression.",
  uncertain: "The low and the high risk between which a case is referred.",
  prevalence:
    "How common the positive class is where these cases come from. The risks and the threshold move to match, so decisions stay.",
};
const SUGGESTIONS = {
  group_pattern: {
    "Up to the last - or _": { group_pattern: "^(.+)[-_./ ]" },
    "Up to the first": { group_pattern: "^(.+?)[-_./ ]" },
    "Up to the last digit": { group_pattern: "^(.*\\d)" },
  },
  horizon: { "No horizon: a plain yes or no": { horizon: "none", time: [] } },
};

/** `scope` has the `id` of its place, the `owner` of the options, and perhaps `columns` and a `refusal`. */
export function control(name, scope) {
  const { help, kind, metavar, repeats, usual } = about[name],
    { owner, columns = [] } = scope;
  const typed = owner.options[name],
    choose = (value) => set(owner, { [name]: value });
  const fault = faultIn(name, typed);
  const common = { id: `${scope.id}-${name}`, ariaInvalid: `${!!fault || scope.refusal?.field === name}` };
  const hint = el(
    "small",
    { className: fault && "warning" },
    fault || (scope.hints?.[name] ?? HINTS[name] ?? forPage(help)),
  );
  const labelled = (input, more) =>
    el(
      "div",
      { className: "field" },
      el("label", { htmlFor: common.id }, labelOf(name), inPercent(name) && ", %"),
      input,
      hint,
      more,
    );
  const chips = (buttons) => el("div", { className: "chips" }, buttons);
  const names = columns.map((column) => column.name);

  if (kind === "bool")
    return el("div", { className: "field switch" }, tick(labelOf(name), !!typed, choose, common), hint);
  if (listsColumns(name)) {
    const chip = (one) => button(`${one} ×`, () => choose(toggled(typed, one, false)), { ariaLabel: `Remove ${one}` });
    const add = select(
      [["", (!typed?.length && scope.automatic?.[name]) || "Add a column…"], ...names],
      "",
      (one) => choose(toggled(typed, one, true)),
      common,
    );
    return labelled(add, chips((typed ?? []).map(chip)));
  }
  if (metavar === "COLUMN") return labelled(select([["", "none"], ...names], typed ?? "", choose, common));
  if (/^[^A-Z]+\|[^A-Z]+$/.test(metavar)) {
    const words = { ".": "point", ",": "comma" },
      choices = metavar.split("|").map((one) => [one, words[one] ?? one]);
    return labelled(
      select(
        about[name].default ? choices : [["", usual ? `automatic: ${usual}` : "automatic"], ...choices],
        typed ?? about[name].default ?? "",
        choose,
        common,
      ),
    );
  }
  const standard = about[name].default,
    guessed = setup.of_files.includes(name) ? "automatic" : "";
  const placeholder =
    scope.automatic?.[name] ?? (usual || (standard === null ? guessed : shown(name, standard).replaceAll("%", "")));
  const text = {
    ...common,
    value: typed ?? "",
    placeholder,
    spellcheck: false,
    autocomplete: "off",
    oninput: (e) => choose(e.target.value),
  };
  const input = repeats ? el("textarea", { ...text, rows: (typed ?? "").split("\n").length }) : el("input", text);
  return labelled(
    input,
    chips(Object.entries(SUGGESTIONS[name] ?? {}).map(([words, options]) => button(words, () => set(owner, options)))),
  );
}

export const fields = (...controls) => el("div", { className: "fields three" }, ...controls);

/** Closed, it still says what is set in it. It opens when a refusal asks for one of `names`. */
export function panel(
  id,
  title,
  aside,
  names,
  scope,
  content = () => fields(names.map((name) => control(name, scope))),
) {
  const given = described(bodyOf(names, scope.owner.options)).join(" · ");
  const open = !!state.open[id] || askedFor(scope.refusal).some((name) => names.includes(name));
  const detail = el("span", { className: given ? "given" : "quiet" }, given || aside);
  const summary = el("summary", folding(id, open), `${title} `, detail);
  return el("details", { id, open }, summary, open && content());
}
