// The study's first two steps: choosing a table, and settling how it is read.

import { attempt, call, forPage, formWith, memory, turns } from "./client.js";
import { showColumns } from "./columns.js";
import { $, counted, decisions, el, entry, fileSettings, fill, onFile, reveal, setChoices, tick, ticked } from "./dom.js";

const QUESTIONS = {
  target: "Which column is the outcome? Choose it below.",
  positive: "Which values of the outcome are positive? Tick them below.",
  sheet: "The workbook has several tables. Which sheet holds the cases?",
};
const samples = document.querySelectorAll("[data-table]");
const nextTurn = turns();

let table; // {id, name, options}
let listener;

/** `onReading` gets null when the reading changes, then {id, options, columns} if it is sound. */
export async function startTable(onReading) {
  listener = onReading;
  for (const button of samples) {
    button.onclick = () => choose({ id: button.dataset.table, name: button.dataset.table });
  }
  onFile($("table-file"), async (file) => {
    $("table-note").textContent = `Reading ${file.name}…`;
    await attempt($("table-problem"), async () => choose(await call("/api/tables", formWith(file))));
    $("table-note").textContent = "";
  });
  $("target").onchange = () => chooseTarget($("target").value);
  $("positive").onchange = () => change({ positive: ticked($("positive")) });
  $("group").onchange = () => change({ group: $("group").value || null, group_pattern: null });
  $("file-settings").onchange = () => change({});
  if ((table = memory.get("table"))) {
    for (const field of $("file-settings").elements) field.value = [table.file[field.name]].flat().join("; ");
    await change({});
  }
}

async function choose({ id, name }) {
  table = { id, name, options: { positive: [], ignore: [], keep: [], categorical: [], numeric: [] } };
  $("table-problem").textContent = $("filter").value = "";
  $("file-settings").reset();
  await change({});
  reveal($("check").querySelector("h2"));
}

function chooseTarget(target) {
  const others = (names) => names.filter((name) => name !== target);
  const { ignore, keep } = table.options;
  change({ target: target || null, positive: [], ignore: others(ignore), keep: others(keep) });
}

async function change(options) {
  const file = fileSettings($("file-settings"));
  table = { ...table, file, options: { ...table.options, ...options } };
  memory.set("table", table);
  listener(null);
  const { id } = table, settings = { ...file, ...table.options }, isLatest = nextTurn();
  let columns = [], inspection = null;
  $("check").ariaBusy = true;
  const refusal = await attempt(el("p"), async () => {
    columns = await call(`/api/tables/${id}/columns`, file);
    inspection = await call(`/api/tables/${id}/inspect`, settings);
  });
  if (!isLatest()) return;
  const focused = document.activeElement.id;
  show(columns, inspection, refusal);
  $(focused)?.focus({ preventScroll: true });
  if (inspection) listener({ id, options: settings, columns });
}

function show(columns, inspection, refusal) {
  const data = inspection?.data;
  for (const button of samples) button.ariaPressed = button.dataset.table === table.id;
  $("check").hidden = $("check").ariaBusy = false;
  $("roles").hidden = $("columns-box").hidden = !columns.length;
  fill($("overview"), el("b", {}, table.name), data && overview(data));
  showRefusal(refusal, columns);
  showRoles(columns, data, refusal);
  showColumns(columns, inspection, table.options, change);
  const reasons = Object.entries(data?.ignored ?? {}).map(([name, why]) => `${name}: ${why}`);
  const rest = reasons.splice(6).length;
  fill(
    $("notes"),
    entry("Needs attention", (data?.warnings ?? []).map(forPage), "attention"),
    entry("Assumed", (data?.assumptions ?? []).map(forPage)),
    entry("Left out", [...reasons.map(forPage), ...(rest ? [`and ${rest} more, under Columns`] : [])]),
  );
}

function overview({ rows, rows_read, patients, features, positives, target, positive }) {
  const from = patients < rows ? ` from ${counted(patients, "patient")}` : "";
  const share = ((100 * positives) / rows).toFixed(1);
  const lacking = rows_read > rows ? ` Left out for lack of an outcome: ${counted(rows_read - rows, "row")}.` : "";
  return (
    `: ${counted(rows, "row")}${from}, ${counted(features.length, "feature")}. ` +
    `Positive class: ${target} = ${positive} (${counted(positives, "row")}, ${share}%).${lacking}`
  );
}

function showRefusal(refusal, columns) {
  const { field, candidates = [], doubts = [], message = "" } = refusal ?? {};
  const answer = (label, onclick) => el("button", { type: "button", onclick }, label);
  let text = QUESTIONS[field] ?? forPage(message), answers = [];
  if (field === "sheet") {
    answers = candidates.map((sheet) =>
      answer(sheet, () => {
        $("file-settings").elements.sheet.value = sheet;
        change({});
      }),
    );
  } else if (doubts.length) {
    answers = decisions(doubts, settle);
  } else if (refusal && !(field in QUESTIONS)) {
    $(columns.length ? "columns-box" : "file-box").open = true;
  }
  $("check-problem").textContent = text;
  fill($("answers"), answers);
}

/** Add an answer's options: to the file's settings, to a list of columns, or in a value's place. */
function settle(options) {
  const changes = {};
  for (const [name, value] of Object.entries(options)) {
    const field = $("file-settings").elements[name], before = table.options[name];
    if (field) field.value = name === "missing" && field.value ? `${field.value}; ${value}` : value;
    else changes[name] = Array.isArray(before) ? [...before, value] : value;
  }
  change(changes);
}

function showRoles(columns, data, refusal) {
  const { options } = table;
  const asked = refusal?.field === "positive" ? refusal.candidates : null;
  // While a question is open, the server has not said which outcome it took.
  const holdsAsked = (c) => asked?.every((value) => c.values.includes(value));
  const fitting = columns.filter(holdsAsked);
  const target = data?.target ?? options.target ?? (fitting.length === 1 ? fitting[0].name : "");
  const outcomes = columns.filter((column) => column.values.length > 1).map(({ name }) => name);
  setChoices($("target"), [["", refusal?.field === "target" ? "Choose…" : "automatic"], ...outcomes], target);
  const values = asked ?? columns.find(({ name }) => name === target)?.values ?? [];
  const chosen = options.positive.length ? options.positive : [data?.positive];
  fill($("positive"), values.map((value, at) => tick(value, { id: `class-${at}`, value, checked: chosen.includes(value) })));
  const others = columns.map(({ name }) => name).filter((name) => name !== target);
  const groups = [["", "automatic"], ["none", "none: each row is a patient"], ...others];
  setChoices($("group"), groups, data?.group ?? options.group);
  for (const name of ["target", "positive", "group"]) $(name).ariaInvalid = refusal?.field === name;
}
