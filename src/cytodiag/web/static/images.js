// A set of images becomes a table, which Study, Score and Validate each take as they would a file.

import { call, setup, stem, upload } from "./client.js";
import { button, counted, drop, el, entry, note, row, warning } from "./dom.js";
import { download, frame, isLost, launcher, outdated } from "./jobs.js";
import { bodyOf, checkedBody, control, fields, forPage, problem } from "./options.js";
import { act, acted, answer, change, folding, forgetRefusals, same, state } from "./state.js";

const PARTS = {
  images: ["/api/images", "Images", "JPEG, PNG or TIFF files, or a zip of them."],
  labels: ["/api/tables", "Sheet of diagnoses", "With each file’s name in a column called image."],
  masks: ["/api/images", "Your own outlines, if any", "Label images or QuPath’s GeoJSON, named as the images are."],
};

/** With a `model`, the images are measured as its own were. `take` gets the table. */
export function imagesPanel(place, title, take, model) {
  const own = state.images[place],
    id = `${place}-images`,
    open = state.open[id] ?? !!model;
  const summary = el(
    "summary",
    folding(id, open),
    `${title} `,
    el("span", { className: "quiet" }, own.images?.name ?? "their nuclei are outlined and measured"),
  );
  return el("details", { id, className: "images", open }, summary, open && content(place, own, take, model));
}

function inputsOf(place, model) {
  const own = state.images[place];
  const names = setup.commands.measure.filter((name) => !model || name === "pixel_size");
  const parts = Object.keys(PARTS).filter((part) => part !== "labels" || place !== "cases");
  const sources = Object.fromEntries([...parts.map((part) => [part, own[part]?.id ?? ""]), ["model", model?.id ?? ""]]);
  return { names, parts, sources };
}

/** Tables of two sets of images can have one name, so it says where one is not of the set now shown. */
export function otherImages(place, table, model) {
  if (!table?.madeFrom || !state.images[place].images) return false;
  const { names, sources } = inputsOf(place, model),
    [made, body] = table.madeFrom;
  const isCurrent =
    same({ ...made, model: "" }, { ...sources, model: "" }) && same(body, bodyOf(names, state.images[place].options));
  return (
    !isCurrent &&
    warning(
      `${table.name} is from earlier images or settings. To go on with those above, measure them and press “Use these measurements”.`,
    )
  );
}

function content(place, own, take, model) {
  const { names, parts, sources } = inputsOf(place, model);
  const scope = { id: `${place}-images`, owner: own, refusal: acted(`measure-${place}`).refusal };
  const prepare = () => {
    const { images, ...others } = sources,
      body = checkedBody(names, own.options);
    const path = `/api/images/${images}/measure?${new URLSearchParams(others)}`;
    return { path, body, inputs: body, options: own.options, sources, name: own.images.name };
  };
  const { done } = own.measuring;
  const stale =
    done &&
    (same(done.sources, sources)
      ? outdated(done, bodyOf(names, own.options), "This measurement", () => change(own, { options: done.options }))
      : warning(
          `This measurement is out of date. It is of ${done.name}, and the files or the model have changed since.`,
        ));
  return el(
    "div",
    {},
    el(
      "div",
      { className: "fields three" },
      parts.map((part) => partDrop(place, own, part)),
    ),
    own.images && fields(names.map((name) => control(name, scope))),
    own.images && launcher(`measure-${place}`, "Measure the nuclei", own.measuring, prepare),
    done && el("div", { className: `measured ${stale ? "stale" : ""}` }, stale, results(done, !stale && take, parts.includes("labels"))),
  );
}

function partDrop(place, own, part) {
  const [path, title, advice] = PARTS[part],
    name = `${place}-${part}-file`,
    held = own[part];
  const receive = (files) =>
    act(name, async (isLatest) => {
      const sent = await upload(path, files);
      forgetRefusals();
      if (isLatest()) change(own, { [part]: sent });
    });
  return el(
    "div",
    {},
    drop(title, advice, receive, { id: name, multiple: part !== "labels" }, "slim tall"),
    acted(name).pending && note("Uploading…"),
    problem(acted(name).refusal),
    held &&
      el(
        "div",
        { className: "chips" },
        button(`${held.name} ×`, () => change(own, { [part]: null }), { ariaLabel: `Remove ${held.name}` }),
      ),
    isLost(held) && warning("cytodiag no longer holds this. Please upload it again."),
  );
}

function results(run, take, needsLabels) {
  if (isLost(run)) return warning("cytodiag no longer holds these measurements. Measure the images again.");
  const found = answer(`measured ${run.id}`, null, () => call(`/api/jobs/${run.id}/results.json`)).value;
  const offer = (label, file) => download(label, `/api/jobs/${run.id}/${file}`, `${stem(run.name)}-${file}`);
  return el(
    "div",
    {},
    found &&
      el(
        "p",
        { role: "status" },
        el("b", {}, run.name),
        `: ${counted(found.images, "image")} measured, with ${found.nuclei.toLocaleString("en")} nuclei. Check the outlines below.`,
      ),
    found &&
      el(
        "dl",
        {},
        entry("Flagged", found.flagged.map(forPage), "attention"),
        entry("Assumed", found.assumptions.map(forPage)),
      ),
    warning(needsLabels && found && !found.labelled && "There are no diagnoses. Add their sheet, and measure again."),
    row(
      take && button("Use these measurements", () => take({ ...run.table, madeFrom: [run.sources, run.inputs] }), { className: "primary" }),
      offer("Download the table", "measurements.csv"),
      offer("Download with outlines", "results.zip"),
    ),
    frame(run, "outlines.html", "Outlines"),
  );
}
