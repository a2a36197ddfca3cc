// Scoring with the open model: one case, or a table of them.

import { caseSection } from "./case.js";
import { request, save, setup, stem } from "./client.js";
import { $, button, counted, el, entry, row } from "./dom.js";
import { imagesPanel, otherImages } from "./images.js";
import { isLost, look } from "./jobs.js";
import { modelChooser, modelSummary, openModel } from "./model.js";
import { answersTo, bodyOf, checkedBody, control, forPage, panel, problem } from "./options.js";
import { answer, change, redraw, state } from "./state.js";
import { dropNews, lostTable, tableDrop } from "./table.js";

const NAMES = setup.commands.predict;
const { cases, scoring } = state;

export function scoreView() {
  const model = openModel();
  const scope = {
    id: "score",
    owner: scoring,
    automatic: { prevalence: model && `${(100 * model.prevalence).toFixed(1)}, as in its cohort` },
  };
  return [
    el("p", { className: "verdict" }, model ? forPage(model.wording.verdict) : "Open a model to score new cases."),
    model && modelSummary(model),
    model &&
      !model.classes &&
      panel(
        "setting",
        "Prevalence",
        "if the disease is rarer or commoner among your patients",
        ["prevalence"],
        scope,
        () => el("div", { className: "lone" }, control("prevalence", scope)),
      ),
    modelChooser(),
    model &&
      (model.takes_images ? [tableSection(model), caseSection(model)] : [caseSection(model), tableSection(model)]),
  ];
}

function predictions() {
  const path = `/api/tables/${cases.table.id}/predict?model=${state.model.id}`,
    options = { ...cases.options, ...scoring.options };
  return answer("predictions", [path, bodyOf(NAMES, options)], () =>
    request(path, checkedBody(NAMES, options)).finally(look),
  );
}

function tableSection(model) {
  const stale = model.takes_images && otherImages("cases", cases.table, state.model);
  const scored = cases.table && !isLost(cases.table) && !stale && predictions();
  const { value, refusal } = (scored?.pending ? scored.earlier : scored) || {};
  const scope = { id: "cases", owner: cases, columns: model.features, refusal };
  // What was said about one file is not carried over to the next.
  const choose = (table) => {
    change(cases, {
      table,
      options: table.digest === cases.table?.digest ? cases.options : { explain: cases.options.explain },
    });
    redraw(() => $("cases-done")?.scrollIntoView({ block: "nearest" }));
  };
  const advice =
    "Choose or drop a file with the model’s columns, in any order. You get a CSV with a line for each row.";
  return el(
    "section",
    { id: "cases" },
    el("h2", {}, model.takes_images ? "Images, or a table of their measurements" : "A table of cases"),
    model.takes_images && imagesPanel("cases", "Microscope images", choose, state.model),
    el("div", { className: "pair" }, tableDrop("cases", "Upload cases", advice, choose), control("explain", scope)),
    dropNews("cases"),
    stale || lostTable(cases.table),
    !scored?.pending && problem(refusal, "cases-problem"),
    !scored?.pending && answersTo(refusal, cases),
    scored && (value || scored.pending) && offer(model, scored),
    scored &&
      panel(
        "cases-box",
        "File settings",
        "if the table was misread",
        NAMES.filter((name) => !["prevalence", "explain"].includes(name)),
        scope,
      ),
  );
}

/** A click while they are being scored anew waits for the new ones. */
function offer(model, { value, pending }) {
  const name = `${stem(cases.table.name)}-predictions-by-${stem(model.file.name)}.csv`;
  const take = async () => {
    const scored = predictions();
    await scored.settled;
    if (scored.value) save(scored.value.content, name);
  };
  const [rows, flagged, refused, assumed] = ["Rows", "Flagged", "Refused", "Assumed"].map(
    (key) => value && JSON.parse(value.headers.get(`X-${key}`)),
  );
  const doubts = flagged ? `, ${flagged} with a doubt in the flags column and ${refused} without a decision` : "";
  const text = pending
    ? `Scoring ${cases.table.name}…`
    : `${cases.table.name}: ${counted(rows, "row")} scored by ${model.file.label}${doubts}.`;
  return el(
    "div",
    { id: "cases-done" },
    row(button("Download predictions", take, { className: "primary" }), el("span", { role: "status" }, text)),
    el("dl", { className: "notes" }, entry("Assumed", (assumed ?? []).map(forPage), "attention")),
  );
}
