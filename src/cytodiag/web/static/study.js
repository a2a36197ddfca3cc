// From a table to a report and a model. Each table keeps its own settings and results.

import { call, setup, stem } from "./client.js";
import { button, el, note, reveal, row, select, step, tick, toggled } from "./dom.js";
import { imagesPanel, otherImages } from "./images.js";
import { frame, isHeld, isLost, keepsakes, launcher, outdated } from "./jobs.js";
import { madeModel } from "./model.js";
import { bodyOf, checkedBody, control, described, fields, labelOf, panel, set } from "./options.js";
import { acted, answer, change, forget, redraw, sameTable, state, wasRun } from "./state.js";
import { checkStep, dropNews, lostTable, OF_STUDY, reading, soundReading, tableDrop } from "./table.js";

const MOST_STUDIES = 4; // unless more have results
const SAMPLES = {
  wdbc: "Breast cancer diagnosis from 30 measurements of nuclei",
  wbc: "Breast cancer diagnosis from 9 cytology scores",
  wpbc: "Breast cancer recurrence, a much harder problem",
};
const { compare: OF_COMPARE, train: OF_TRAIN, inspect: OF_DATA } = setup.commands;
const SETTINGS = [...OF_STUDY, ...OF_COMPARE.filter((name) => !OF_DATA.includes(name))];

export function studyView() {
  const [study] = state.studies;
  const read = study && !isLost(study.table) && reading("study", study);
  return [
    el("p", { className: "verdict" }, "How well can your measurements predict the outcome?"),
    chooseStep(study),
    read && checkStep("study", study, read, true),
    read?.data && runStep(study, read),
    study?.comparing.done && resultsStep(study, study.comparing.done),
  ];
}

/** A table that was here before comes back with its study. */
function choose(table) {
  const isIt = (study) => sameTable(study.table, table);
  const study = state.studies.find(isIt) ?? { options: {}, comparing: {}, training: {} };
  const others = state.studies.filter(
    (other) => other !== study && (wasRun(other) || Object.keys(other.options).length),
  );
  others.sort((one, other) => !wasRun(one) - !wasRun(other));
  for (const name of ["study-table", "compare", "train"]) forget(name);
  const kept = others.filter((other, at) => at + 1 < MOST_STUDIES || isHeld(other.comparing));
  change(state, { studies: [Object.assign(study, { table }), ...kept] });
  redraw(() => reveal("study-check"));
}

function chooseStep(study) {
  const sample = ([name, about]) =>
    button([el("b", {}, name), " ", el("span", {}, about)], () => choose({ id: name, name, digest: name }), {
      id: name,
      ariaPressed: `${study?.table.id === name}`,
    });
  const back = (other) =>
    button(`${other.table.name}${other.comparing.done ? ", with its results" : ""}`, () => choose(other.table));
  const advice =
    "Choose or drop a CSV, Excel, SPSS, Stata, SAS, R, ARFF, Parquet or Feather file, with a row for each case and a column for the outcome.";
  return el(
    "section",
    { id: "choose" },
    step(1, "Choose a table"),
    el(
      "div",
      { className: "pair" },
      tableDrop("study", "Upload your own", advice, choose),
      el(
        "div",
        { className: "samples", role: "group", ariaLabel: "Built-in tables" },
        Object.entries(SAMPLES).map(sample),
      ),
    ),
    dropNews("study"),
    state.studies.length > 1 && row("Go back to", state.studies.slice(1).map(back)),
    lostTable(study?.table),
    imagesPanel("study", "Or start from microscope images", choose),
    otherImages("study", study?.table),
  );
}

/** What starts a job on the study as it now stands. */
const starting = (study, route, names, more) => async () => {
  const { options, table } = study,
    body = checkedBody(names, { ...options, ...more });
  await soundReading("study", study);
  return { path: `/api/tables/${table.id}/${route}`, body, inputs: body, options, name: table.name };
};

function runStep(study, { columns, refusal, data }) {
  const scope = { id: "study", owner: study, columns, refusal: acted("compare").refusal ?? refusal };
  const { options } = study,
    idle = ["models", ...setup.rules, !options.features && !options.selection && "selection"];
  const plain = SETTINGS.filter((name) => !idle.includes(name));
  const content = () =>
    el(
      "div",
      {},
      fields(
        !options.all_classes && cut(scope),
        plain.map((name) => control(name, scope)),
      ),
      modelTicks(study, data),
    );
  return el(
    "section",
    { id: "run" },
    step(3, "Run the study"),
    el("p", {}, "Nested cross-validation tunes each model, and judges it only on patients that it never saw."),
    panel("design", "Study settings", "the defaults suit most tables", SETTINGS, scope, content),
    launcher("compare", "Compare models", study.comparing, starting(study, "compare", OF_COMPARE)),
  );
}

/** The ways to set the cut exclude each other, so they share one field. */
function cut(scope) {
  const rule = setup.rules.findLast((name) => scope.owner.options[name] != null) ?? setup.rules[0];
  const cleared = Object.fromEntries(setup.rules.map((name) => [name, null]));
  const choose = (name) => set(scope.owner, { ...cleared, [name]: name === "threshold" ? "50" : "95" });
  const ways = setup.rules.map((name) => [
    name,
    name === "threshold" ? "a fixed risk" : `the ${labelOf(name).toLowerCase()} to reach`,
  ]);
  const label = el("label", { htmlFor: "study-rule" }, "Set the cut by");
  const hint = el("small", {}, "A case is called positive from the cut on.");
  return [
    el("div", { className: "field" }, label, select(ways, rule, choose, { id: "study-rule" }), hint),
    control(rule, scope),
  ];
}

function modelTicks(study, data) {
  const suits = (name) => data.time || !setup.need_time.includes(name) || study.options.models?.includes(name);
  const all = Object.keys(setup.models).filter(suits),
    chosen = study.options.models ?? all;
  const choose = (models) =>
    set(study, { models: models.length < all.length ? all.filter((name) => models.includes(name)) : null });
  const box = (name) =>
    tick(setup.models[name], chosen.includes(name), (on) => choose(toggled(chosen, name, on)), { value: name });
  const every = el(
    "div",
    { className: "chips" },
    button("All", () => choose(all)),
    button("None", () => choose([])),
  );
  return el(
    "fieldset",
    {},
    el("legend", {}, "Models"),
    el("div", { id: "models", className: "ticks grid" }, all.map(box)),
    every,
  );
}

function resultsStep(study, run) {
  const stale = outdated(run, bodyOf(OF_COMPARE, study.options), "This report", () =>
    change(study, { options: run.options }),
  );
  return el(
    "section",
    { id: `results-${run.id}`, className: `results ${stale ? "stale" : ""}` },
    step(4, "Read the report, and train a model"),
    stale ||
      el(
        "p",
        { className: "quiet" },
        `From ${run.name}, with ${described(run.inputs).join(" · ") || "the default settings"}.`,
      ),
    el("div", { className: "pair" }, keepsakes(run, stem(run.name)), !isLost(study.table) && training(study, run)),
    frame(run, "report.html", "Report"),
  );
}

function training(study, run) {
  const { models, recommended } = answer("results", run.id, () => call(`/api/jobs/${run.id}/results.json`)).value ?? {};
  if (!models) return false;
  const names = Object.keys(setup.models).filter((name) => name in models);
  const model = names.includes(study.model) ? study.model : recommended,
    trained = study.training.done;
  const choices = names.map((name) => [name, `${setup.models[name]}${name === recommended ? " (recommended)" : ""}`]);
  const holds = setup.hold_rows.includes(model) || (model === "auto" && study.options.allow_patient_rows);
  const restore = () => change(study, { options: trained.options, model: trained.inputs.model ?? "auto" });
  return el(
    "div",
    {},
    el("h3", {}, "Train a model for new cases"),
    holds
      ? el(
          "p",
          { className: "note warning" },
          "This kind of model stores patients’ rows. Handle its file as you would the data.",
        )
      : note("It is fitted on all rows, with the settings above. Its file stores no patient’s row."),
    launcher(
      "train",
      "Train",
      study.training,
      starting(study, "train?report=true", OF_TRAIN, { model }),
      select(choices, model, (name) => change(study, { model: name }), {
        id: "train-model",
        ariaLabel: "Model to train",
      }),
    ),
    trained &&
      el(
        "div",
        { id: "trained" },
        outdated(trained, bodyOf(OF_TRAIN, { ...study.options, model }), "This model", restore),
        madeModel(trained),
      ),
  );
}
