// Scoring with a model: its description, the form for one case, and a table of cases.

import { attempt, call, forPage, formWith, memory, request, setup, turns } from "./client.js";
import { $, counted, decisions, el, entry, fileSettings, fill, onFile, setChoices } from "./dom.js";
import { outcome } from "./outcome.js";

const nextCase = turns(), nextTable = turns();

export let current = null; // {id, model}; an empty id is the model that the server started with
let inputs = new Map(); // a feature's name -> its field
let casesFile = null;

export async function startScore() {
  onFile($("model-file"), (file) =>
    attempt($("model-problem"), async () => openModel((await call("/api/models", formWith(file))).id)),
  );
  $("case").onsubmit = scoreCase;
  $("case").oninput = $("case").onreset = clearOutcome;
  $("paste").oninput = ({ inputType }) => inputType === "insertFromPaste" && readPasted();
  $("paste").onchange = readPasted;
  $("typical").onclick = () => setValues((name) => current.model.features.find((f) => f.name === name).typical);
  onFile($("cases-file"), scoreTable);
  $("cases-settings").onchange = () => casesFile && scoreTable(casesFile);
  const earlier = memory.get("model");
  if (earlier) await openModel(earlier);
  if (!current && setup.has_model) await openModel("");
}

export function openModel(id) {
  memory.set("model", null);
  return attempt($("model-problem"), async () => {
    current = { id, model: await call(`/api/model?model=${id}`) };
    memory.set("model", id);
    showModel(current.model);
    inputs = new Map(current.model.features.map((feature) => [feature.name, input(feature)]));
    fill($("features"), current.model.features.map(field));
    $("case").reset();
    nextTable();
    casesFile = null;
    $("cases-done").textContent = $("cases-problem").textContent = "";
  });
}

function showModel({ wording, data }) {
  $("model-verdict").textContent = wording.verdict;
  $("model-cohort").textContent = `Trained on ${data.name}: ${wording.cohort} ${wording.measured}`;
  const figure = ({ title, value, interval }) =>
    el("div", { className: "key" }, title, el("strong", {}, value), interval && el("span", {}, `95% interval ${interval}`));
  fill($("model-figures"), wording.figures.map(figure));
  $("model").classList.toggle("doubtful", wording.doubtful);
  fill(
    $("model-notes"),
    entry("Needs attention", wording.cautions.map(forPage), "attention"),
    entry("How it decides", [wording.decision]),
  );
  $("model").hidden = $("scoring").hidden = false;
  $("model-drop").classList.add("slim");
  $("model-drop").querySelector("b").textContent = "Open another model file";
}

// Numbers are text fields, so that the server reads them as it reads a file's: 12,5 is 12.5.
const input = ({ categories }) =>
  categories ? setChoices(el("select"), [["", "not known"], ...categories]) : el("input", { spellcheck: false });

function field({ name, categories, low, high }) {
  const short = (value) => Number(value.toPrecision(5));
  const hint = categories ? "\u00a0" : `${short(low)} to ${short(high)}`;
  return el("label", {}, name, inputs.get(name), el("small", {}, hint));
}

/** A result never stays beside values that it did not come from. */
function clearOutcome() {
  nextCase();
  for (const id of ["outcome", "case-problem", "paste-problem", "paste-note"]) fill($(id));
  for (const box of inputs.values()) box.ariaInvalid = null;
}

function setValues(valueOf) {
  clearOutcome();
  for (const [name, box] of inputs) box.value = valueOf(name) ?? "";
}

async function readPasted() {
  const text = $("paste").value;
  if (!text.trim()) return;
  $("paste").value = "";
  setValues(() => null);
  await attempt($("paste-problem"), async () => {
    const read = await call(`/api/model/paste?model=${current.id}`, { text });
    setValues((name) => read.case[name]);
    $("paste-note").textContent = read.by_position ? "Filled in by position. Check that the order is right." : "Filled in by the headings.";
    for (const name of read.unread) inputs.get(name).ariaInvalid = true;
    if (read.unread.length) $("paste-problem").textContent = `Not understood, so left blank: ${read.unread.join(", ")}.`;
  });
}

async function scoreCase() {
  clearOutcome();
  const isLatest = nextCase();
  const values = Object.fromEntries([...inputs].map(([name, box]) => [name, box.value]));
  const refusal = await attempt($("case-problem"), async () => {
    const score = await call(`/api/predict?model=${current.id}&explain=true`, values);
    if (!isLatest()) return;
    fill($("outcome"), outcome(current.model, values, score));
    $("outcome").scrollIntoView({ block: "nearest" });
  });
  const wrong = inputs.get(refusal?.field);
  if (wrong) Object.assign(wrong, { ariaInvalid: true }).focus();
}

async function scoreTable(file, keep = []) {
  casesFile = file;
  const isLatest = nextTable();
  URL.revokeObjectURL($("cases-done").querySelector("a")?.href);
  fill($("cases-done"), `Scoring ${file.name}…`);
  const refusal = await attempt($("cases-problem"), async () => {
    const path = `/api/predict/table?model=${current.id}&explain=${$("explain-cases").checked}`;
    const response = await request(path, formWith(file, { ...fileSettings($("cases-settings")), keep }));
    const csv = await response.blob();
    if (isLatest()) offerPredictions(file.name, csv, response.headers);
  });
  if (refusal) fill($("cases-done"), decisions(refusal.doubts ?? [], (answer) => scoreTable(file, [...keep, answer.keep])));
}

function offerPredictions(name, csv, headers) {
  const [rows, flagged, refused] = ["Rows", "Flagged", "Refused"].map((key) => Number(headers.get(`X-${key}`)));
  const download = decodeURIComponent(headers.get("Content-Disposition").split("''")[1]);
  const link = el("a", { className: "button primary", href: URL.createObjectURL(csv), download }, "Download predictions");
  const doubts = flagged ? `, ${flagged} with a doubt in the flags column and ${refused} without a decision` : "";
  fill($("cases-done"), link, el("span", {}, `${name}: ${counted(rows, "row")}${doubts}.`));
  link.focus();
}
