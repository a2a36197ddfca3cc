// Measuring the open model on another cohort, and updating it there.

import { setup, stem } from "./client.js";
import { el, reveal, step, tick, warning } from "./dom.js";
import { imagesPanel, otherImages } from "./images.js";
import { frame, isLost, keepsakes, launcher, outdated } from "./jobs.js";
import { madeModel, modelChooser, modelName, openModel } from "./model.js";
import { bodyOf, checkedBody, control, described, fields } from "./options.js";
import { change, forget, redraw, state } from "./state.js";
import { checkStep, dropNews, lostTable, OF_STUDY, reading, soundReading, tableDrop } from "./table.js";

const NAMES = setup.commands.validate;
const { cohort } = state;

export function validateView() {
  const model = openModel(),
    {
      table,
      validating: { done },
    } = cohort;
  const read = model && table && !isLost(table) && reading("cohort", cohort, state.model);
  return [
    el("p", { className: "verdict" }, "Does the model hold for other patients?"),
    model && modelName(model),
    modelChooser(),
    model && chooseStep(model),
    read && checkStep("cohort", cohort, read),
    read?.data && runStep(model, read),
    done && resultsStep(model, done),
  ];
}

function chooseStep(model) {
  const choose = (table) => {
    forget("validate");
    change(cohort, { table, options: table.digest === cohort.table?.digest ? cohort.options : {} });
    redraw(() => reveal("cohort-check"));
  };
  const advice = "Choose or drop a table of patients that the model has not seen, with its columns and the outcome.";
  return el(
    "section",
    {},
    step(1, "Choose a cohort"),
    tableDrop("cohort", "Upload a cohort", advice, choose),
    dropNews("cohort"),
    lostTable(cohort.table),
    model.takes_images && imagesPanel("cohort", "Or measure microscope images", choose, state.model),
    model.takes_images && otherImages("cohort", cohort.table, state.model),
  );
}

function runStep(model, { columns, refusal }) {
  const scope = {
    id: "cohort",
    owner: cohort,
    columns,
    refusal,
    hints: { reference: "One existing score, in which higher means riskier." },
  };
  const prepare = async () => {
    const { table, options, update = false } = cohort,
      { id } = state.model,
      body = checkedBody(NAMES, options);
    await soundReading("cohort", cohort, state.model);
    const path = `/api/tables/${table.id}/validate?model=${id}&update=${update}`;
    return { path, body, inputs: body, options, name: table.name, digest: table.digest, of: model.file };
  };
  const update = el(
    "div",
    { className: "field switch" },
    tick("Update the model", !!cohort.update, (on) => change(cohort, { update: on })),
    el("small", {}, "Also make a copy whose risks and threshold are fitted to this cohort."),
  );
  return el(
    "section",
    {},
    step(3, "Measure the model"),
    model.classes
      ? fields(control("by", scope))
      : fields(
          NAMES.filter((name) => OF_STUDY.includes(name)).map((name) => control(name, scope)),
          update,
        ),
    launcher("validate", "Validate", cohort.validating, prepare),
  );
}

function resultsStep(model, run) {
  const source = `${run.of.label} on ${run.name}`;
  const stale =
    run.digest !== cohort.table.digest || (model && run.of.digest !== model.file.digest)
      ? warning(
          `This report is out of date. It is about ${source}, and the page now has another ${run.digest === cohort.table.digest ? "model" : "cohort"}.`,
        )
      : outdated(run, bodyOf(NAMES, cohort.options), "This report", () => change(cohort, { options: run.options }));
  return el(
    "section",
    { id: `results-${run.id}`, className: `results ${stale ? "stale" : ""}` },
    step(4, "Read the report"),
    stale || el("p", { className: "quiet" }, [source, ...described(run.inputs)].join(" · ")),
    el(
      "div",
      { className: "pair" },
      keepsakes(run, `${stem(run.name)}-validation`),
      run.model && el("div", {}, el("h3", {}, "The updated model"), madeModel(run)),
    ),
    frame(run, "report.html", "Validation report"),
  );
}
