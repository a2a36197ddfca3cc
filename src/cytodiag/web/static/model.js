// The open model, which Score and Validate share. It changes only when the user says so.

import { call, setup, stem, upload } from "./client.js";
import { button, drop, el, entry, note, row, warning } from "./dom.js";
import { download, isLost, server } from "./jobs.js";
import { checkedBody, forPage, problem } from "./options.js";
import { act, acted, answer, change, forget, state } from "./state.js";

const ofFile = (options) =>
  Object.fromEntries(Object.entries(options).filter(([name]) => [...setup.of_files, "missing"].includes(name)));

function open({ id, label }) {
  forget("model");
  if (label !== state.model?.label) {
    // These were said of another model.
    change(state.scoring, { options: {} });
    change(state.cases.options, { keep: [] });
    change(state.cohort, { options: ofFile(state.cohort.options), update: false });
  }
  change(state, { model: { id, label } });
}

const description = (id) => answer(`model ${id}`, null, () => call(`/api/model?model=${id}`));

export function scoringQuery() {
  const { prevalence } = checkedBody(["prevalence"], state.scoring.options);
  return `?model=${state.model.id}${prevalence ? `&prevalence=${prevalence}` : ""}`;
}

/** The open model with its threshold moved to the user's prevalence. */
const shifted = () => answer("shifted", [state.model.id, state.scoring], () => call(`/api/model${scoringQuery()}`));

/** The open model's description, once it has come. */
export const openModel = () => state.model && !isLost(state.model) && description(state.model.id).value;

export function modelChooser() {
  const { model } = state,
    first = server.first_model;
  const take = ([file]) =>
    act("model", async (isLatest) => {
      const opened = await upload("/api/models", [file]);
      if (isLatest()) open(opened);
    });
  const serving = first ? `It now serves ${first.label}.` : "";
  const lost =
    isLost(model) &&
    `The model has gone. cytodiag no longer holds ${model.label}, as it was restarted or took many later models. ${serving} Open a model to go on.`;
  const isOpen = model && !lost;
  return el(
    "div",
    { className: "model-chooser" },
    warning(lost),
    drop(
      isOpen ? "Open another model file" : "Open a model file",
      "Choose or drop one here, or train one under Study.",
      take,
      {},
      isOpen ? "slim" : "",
    ),
    problem(acted("model").refusal ?? (isOpen ? description(model.id).refusal : null)),
    first && first.id !== model?.id && row(button(`Use ${first.label}`, () => open(first))),
  );
}

export const modelName = ({ file }) => el("p", { className: "model-name" }, "Model file: ", el("b", {}, file.label));

export function modelSummary(model) {
  const { wording, data, rule } = model;
  const decision = (state.scoring.options.prevalence ? shifted().value : model)?.wording.decision ?? "…";
  const figure = ({ title, value, interval }) =>
    el(
      "div",
      { className: "key" },
      title,
      el("strong", {}, value),
      interval && el("span", {}, `95% interval ${interval}`),
    );
  return el(
    "div",
    { id: "model", className: wording.doubtful ? "doubtful" : "" },
    modelName(model),
    el("p", { className: "quiet" }, `Trained on ${data.name}: ${wording.cohort} ${wording.measured}`),
    el("div", { className: "keys" }, wording.figures.map(figure)),
    el(
      "dl",
      {},
      entry("Needs attention", wording.cautions.map(forPage), "attention"),
      entry("How it decides", [decision]),
      entry("Its panel", wording.panel ? [wording.panel] : []),
    ),
    rule && el("details", {}, el("summary", {}, "Its rule, written out"), el("pre", {}, rule)),
  );
}

/** What can be done with the model that a run made. */
export function madeModel(run) {
  if (isLost({ id: run.model }))
    return warning("cytodiag no longer holds this model, as it was restarted or took many later ones. Make it again.");
  const file = description(run.model).value?.file;
  const use = (view) => () => {
    open({ id: run.model, label: file.label });
    location.hash = view;
  };
  const paper = (label, name) =>
    run.files.includes(name) && download(label, `/api/jobs/${run.id}/${name}`, `${stem(file.name)}-${name}`);
  return (
    file &&
    el(
      "div",
      {},
      note("Ready: ", el("b", {}, file.label)),
      row(
        button("Score cases with it", use("score"), { className: "primary" }),
        run.kind === "train" && button("Validate it", use("validate")),
        download("Download model", `/api/model/file?model=${run.model}`, file.name),
      ),
      run.kind === "train" &&
        !isLost(run) &&
        row(paper("Download its report", "report.html"), paper("Download its manuscript", "manuscript.docx")),
    )
  );
}
