// The list of a table's columns, each with its tick box and its type.

import { forPage } from "./client.js";
import { $, counted, el, fill, setChoices, tick } from "./dom.js";

const MOST_SHOWN = 200;
const ROLES = { target: "the outcome", patient: "the patient column" };

/** `inspection` is null while the table cannot be read. `change` takes new options. */
export function showColumns(columns, inspection, options, change) {
  const found = new Map(inspection?.columns.map((column) => [column.name, column]));
  const guess = (name) => ({ role: roleOf(name, options) });
  const all = columns.map((c, place) => ({ ...c, place, ...(found.get(c.name) ?? guess(c.name)) }));
  const used = all.filter((column) => column.role === "feature").length;
  $("columns-count").textContent = inspection ? `${used} used, ${all.length - used - 1} left out` : "";
  $("filter-box").hidden = all.length <= MOST_SHOWN;
  $("filter").oninput = () => {
    const wanted = $("filter").value.toLowerCase();
    const matches = all.filter((column) => column.name.toLowerCase().includes(wanted));
    // What was left out unasked comes first, as it most needs a look.
    const usual = ({ name, role }) => role === "feature" || options.ignore.includes(name);
    matches.sort((one, other) => usual(one) - usual(other));
    fill($("columns"), matches.slice(0, MOST_SHOWN).map((column) => line(column, options, change)));
    const rest = matches.length - MOST_SHOWN;
    $("columns-rest").textContent = rest > 0 ? `And ${counted(rest, "more column")}.` : "";
  };
  $("filter").oninput();
}

function roleOf(name, options) {
  if (name === options.target) return "target";
  return options.ignore.includes(name) ? "left out" : "feature";
}

const toggled = (names, name, on) => [...names.filter((n) => n !== name), ...(on ? [name] : [])];

function line(column, options, change) {
  const { name, role, missing } = column;
  const box = tick(name, {
    id: `use-${column.place}`,
    checked: role === "feature",
    disabled: role in ROLES,
    // A second click undoes the first, so the automatic checks apply again.
    onchange: ({ target: { checked } }) =>
      change({
        keep: toggled(options.keep, name, checked && !options.ignore.includes(name)),
        ignore: toggled(options.ignore, name, !checked && !options.keep.includes(name)),
      }),
  });
  return el(
    "tr",
    { className: role === "feature" ? "" : "unused" },
    el("th", { scope: "row", className: "long" }, box),
    el("td", { className: "text first" }, column.first.join("\u2002·\u2002")),
    el("td", { className: "text" }, readAs(column, options, change)),
    el("td", {}, missing ? `${(100 * missing).toPrecision(3)}%` : ""),
  );
}

function readAs({ name, place, role, type, reason }, options, change) {
  if (role !== "feature") return ROLES[role] ?? forPage(reason ?? role);
  const declared = options.categorical.includes(name);
  if (type === "categorical" && !declared) return "categories";
  const select = el("select", { id: `type-${place}`, ariaLabel: `Read ${name} as` });
  select.onchange = () =>
    change({ categorical: toggled(options.categorical, name, select.value), numeric: toggled(options.numeric, name, false) });
  const plain = type ? "numbers" : "automatic";
  return setChoices(select, [["", plain], "categories"], declared ? "categories" : "");
}
