// The list of a table's columns, each with its tick box and its type.

import { counted, el, note, select, tick, toggled } from "./dom.js";
import { forPage, panel, set } from "./options.js";
import { change } from "./state.js";

const MOST_SHOWN = 200;
const ROLES = { target: "the outcome", patient: "the patient column", time: "the follow-up time" };
export const OF_COLUMNS = ["ignore", "keep", "categorical", "numeric"];

/** `inspection` is missing while the table cannot be read. */
export function columnsPanel(scope, inspection) {
  const used = inspection?.data.features.length;
  const aside = inspection ? `${used} used, ${inspection.columns.length - used - 1} left out` : "";
  return panel("columns-box", "Columns", aside, OF_COLUMNS, scope, () => list(scope, inspection));
}

function list({ owner, columns }, inspection) {
  const {
    options: { target, ignore = [] },
    filter = "",
  } = owner;
  const found = new Map(inspection?.columns.map((column) => [column.name, column]));
  const guess = (name) => ({ role: name === target ? "target" : ignore.includes(name) ? "left out" : "feature" });
  const all = columns.map((c, place) => ({ ...c, place, ...(found.get(c.name) ?? guess(c.name)) }));
  const matches = all.filter((column) => column.name.toLowerCase().includes(filter.toLowerCase()));
  // What was left out unasked comes first, as it most needs a look.
  const usual = ({ name, role }) => role === "feature" || ignore.includes(name);
  matches.sort((one, other) => usual(one) - usual(other));
  const search = el("input", {
    type: "search",
    value: filter,
    oninput: (e) => change(owner, { filter: e.target.value }),
  });
  const headings = ["Use", "First values", "Read as", "Missing"].map((title, at) =>
    el("th", { scope: "col", className: at < 3 ? "text" : "" }, title),
  );
  const lines = matches.slice(0, MOST_SHOWN).map((column) => line(column, owner));
  return el(
    "div",
    {},
    all.length > MOST_SHOWN && el("label", { className: "inline" }, "Find a column", search),
    el(
      "div",
      { className: "scroll" },
      el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", { id: "columns" }, lines)),
    ),
    matches.length > MOST_SHOWN && note(`And ${counted(matches.length - MOST_SHOWN, "more column")}.`),
  );
}

function line(column, owner) {
  const { name, role, missing } = column,
    { keep = [], ignore = [] } = owner.options;
  const used = keep.includes(name) || (role === "feature" && !ignore.includes(name));
  // A second click undoes the first, so the automatic checks apply again.
  const choose = (on) =>
    set(owner, {
      keep: toggled(keep, name, on && !ignore.includes(name)),
      ignore: toggled(ignore, name, !on && !keep.includes(name)),
    });
  return el(
    "tr",
    { className: used ? "" : "unused" },
    el(
      "th",
      { scope: "row", className: "long" },
      tick(name, used, choose, { id: `use-${column.place}`, disabled: role in ROLES }),
    ),
    el("td", { className: "text first" }, column.first.join("\u2002·\u2002")),
    el("td", { className: "text" }, readAs(column, owner)),
    el("td", {}, missing ? `${(100 * missing).toPrecision(3)}%` : ""),
  );
}

function readAs({ name, place, role, type, reason }, owner) {
  if (role !== "feature") return ROLES[role] ?? forPage(reason ?? role);
  const { categorical, numeric } = owner.options;
  const declared = categorical?.includes(name) ? "categories" : numeric?.includes(name) ? "numbers" : "";
  const found = declared || !type ? "automatic" : `automatic: ${type === "categorical" ? "categories" : "numbers"}`;
  const choose = (kind) =>
    set(owner, {
      categorical: toggled(categorical, name, kind === "categories"),
      numeric: toggled(numeric, name, kind === "numbers"),
    });
  return select([["", found], "numbers", "categories"], declared, choose, {
    id: `type-${place}`,
    ariaLabel: `Read ${name} as`,
  });
}
