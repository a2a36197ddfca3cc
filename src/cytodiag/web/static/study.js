// The study's last two steps: running it, and what to do with its results.

import { call, memory, setup } from "./client.js";
import { $, el, fill, reveal, setChoices, tick, ticked } from "./dom.js";
import { abandon, follow } from "./job.js";
import { openModel } from "./score.js";
import { startTable } from "./table.js";

const design = $("design").elements;

let reading; // the table and its settled options; null while they are in doubt
let study; // {table, options, job}: what was compared is also what gets trained

export async function startStudy() {
  fill($("models"), setup.models.map((value) => tick(value, { value, checked: true })));
  $("design").onsubmit = compare;
  // The browser can only point at a wrong setting that is in view.
  $("design").addEventListener("invalid", () => ($("design").querySelector("details").open = true), true);
  $("train-model").onchange = showTrainingNote;
  $("train").onclick = train;
  const earlier = memory.get("study");
  await startTable(takeReading);
  if (earlier && reading) followStudy(earlier, () => call(`/api/jobs/${earlier.job}`));
}

function takeReading(settled) {
  reading = settled;
  $("run").hidden = !reading;
  if (!reading) return dropStudy();
  const few = reading.columns.filter(({ values }) => values.length > 1).map(({ name }) => name);
  for (const select of [design.fold_column, design.by]) setChoices(select, [["", "none"], ...few], select.value);
}

/** Results never stay beside settings that they did not come from. */
function dropStudy() {
  memory.set("study", (study = null));
  $("results").hidden = $("trained").hidden = true;
  for (const box of [$("compare-job"), $("train-job")]) {
    abandon(box);
    fill(box);
  }
}

function compare() {
  dropStudy();
  const options = {
    ...reading.options,
    sensitivity: Number((design.sensitivity.valueAsNumber / 100).toFixed(6)),
    folds: design.folds.valueAsNumber || null,
    repeats: design.repeats.valueAsNumber,
    seed: design.seed.valueAsNumber,
    fold_column: design.fold_column.value || null,
  };
  const own = { table: reading.id, options };
  followStudy(own, async () => {
    const body = { ...options, models: ticked($("models")), by: design.by.value || null };
    const job = await call(`/api/tables/${own.table}/compare`, body);
    if (study === own) memory.set("study", { ...own, job: job.id });
    return job;
  });
}

function followStudy(own, start) {
  memory.set("study", (study = own));
  run($("compare-job"), $("compare"), start, async ({ id }) => {
    const summary = await call(`/api/jobs/${id}/results.json`);
    if (study === own) showResults(`/api/jobs/${id}`, summary);
  });
}

function showResults(job, { models, recommended }) {
  $("save-report").href = `${job}/report.html`;
  $("save-results").href = `${job}/results.zip`;
  const label = (name) => (name === recommended ? `${name} (recommended)` : name);
  const names = setup.models.filter((name) => name in models);
  setChoices($("train-model"), names.map((name) => [name, label(name)]), recommended);
  showTrainingNote();
  fill($("report"), reportFrame(`${job}/report.html`));
  $("results").hidden = false;
  reveal($("results").querySelector("h2"));
}

/** As tall as the report, so that the page has one scroll bar. */
function reportFrame(src) {
  const frame = el("iframe", { src, title: "Report", sandbox: "allow-same-origin", height: 900 });
  frame.onload = () => {
    const root = frame.contentDocument.documentElement;
    new ResizeObserver(() => (frame.height = root.offsetHeight + 1)).observe(root);
  };
  return frame;
}

function showTrainingNote() {
  const holds = setup.hold_rows.includes($("train-model").value);
  $("train-note").classList.toggle("warning", holds);
  $("train-note").textContent = holds
    ? "This kind of model stores patients’ rows. Handle its file as you would the data."
    : "It is fitted on all rows, with the study’s settings. Its file stores no patient’s row.";
  $("trained").hidden = true;
}

function train() {
  const own = study, body = { ...own.options, model: $("train-model").value };
  $("trained").hidden = true;
  const start = () => call(`/api/tables/${own.table}/train`, body);
  run($("train-job"), $("train"), start, ({ model }) => {
    if (study !== own) return;
    $("save-model").href = `/api/model/file?model=${model}`;
    $("use-model").onclick = () => {
      location.hash = "score";
      openModel(model);
    };
    $("trained").hidden = false;
    $("use-model").focus();
  });
}

/** The steps before a job are locked while it runs, so that no stray click throws it away. */
async function run(box, button, start, finish) {
  const locked = ["choose", "check", "design", "train-model", "train"].map($);
  for (const node of locked) node.inert = true;
  await follow(box, start, finish);
  for (const node of locked) node.inert = false;
  if (document.activeElement === document.body) button.focus();
}
