// Keeping the state true to the server: its jobs, and what it still holds.
// A task is {running, done, ended}. A run in it is a job's status with the `inputs` that started it.

import { call, Refusal, request, save } from "./client.js";
import { $, button, counted, el, note, reveal, row, warning } from "./dom.js";
import { differences, forPage, problem } from "./options.js";
import { act, acted, change, redraw, retry, same, sleep, state } from "./state.js";

const BUSY = 250,
  IDLE = 2000; // milliseconds between looks
const DOING = { compare: "Comparing models", train: "Training", validate: "Validating", measure: "Measuring images" };

export const server = { lost: [], others: [], first_model: null, silence: null };
export const isLost = (thing) => server.lost.includes(thing?.id);
export const isHeld = ({ running, done }) => running || (done && !isLost(done));

const owners = () => [state.cases, state.cohort, ...Object.values(state.images), ...state.studies];
const tasks = () =>
  owners()
    .flatMap((o) => [o.comparing, o.training, o.validating, o.measuring])
    .filter(Boolean);
let looks = 0;

export async function look() {
  const runs = tasks().flatMap(({ running, done }) => [running, done]);
  const ids = [state.model, ...owners().flatMap((o) => [o.table, o.images, o.labels, o.masks]), ...runs]
    .flatMap((one) => [one?.id, one?.model, one?.table?.id])
    .filter(Boolean)
    .reverse(); // the server drops first what was asked for first, so what is shown comes last
  const turn = ++looks;
  let news;
  try {
    news = { ...(await call("/status.json", { ids })), silence: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    news = { silence: error.message };
  }
  if (turn !== looks || Object.keys(news).every((key) => same(news[key], server[key]))) return;
  const mended = (server.silence && !news.silence) || news.lost?.length < server.lost.length;
  Object.assign(server, news);
  tasks()
    .filter((task) => task.running)
    .forEach(advance);
  // A label holds the file's checksum, so with the same label it is the same model.
  const first = server.first_model;
  if (first && (!state.model || (isLost(state.model) && state.model.label === first.label)))
    change(state, { model: first });
  mended ? retry() : redraw();
}

export async function keepLooking() {
  for (;;) {
    await sleep(tasks().some((task) => task.running) ? BUSY : IDLE);
    await look();
  }
}

function advance(task) {
  const run = { ...task.running, ...server.jobs?.[task.running.id] };
  const watched = document.activeElement === $(`cancel-${run.id}`);
  if (isLost(run)) run.error = "cytodiag was restarted, which ended this job. Please start it again.";
  else if (["waiting", "running"].includes(run.state)) return change(task, { running: run });
  change(task, run.state === "done" ? { running: null, done: run } : { running: null, ended: run });
  if (watched)
    redraw(() => (run.state === "done" && $(`results-${run.id}`) ? reveal(`results-${run.id}`) : $(run.kind)?.focus()));
}

/** Starts a job. `inputs` say what it stands for, so that its result can be held against later ones. */
export function start(kind, task, prepare) {
  act(kind, async () => {
    const { path, body, ...kept } = await prepare();
    const job = await call(path, body);
    change(task, { running: { ...job, ...kept, kind }, ended: null });
    redraw(() => $(`cancel-${job.id}`)?.focus());
    look();
  });
}

/** The button that starts a task, and what became of it. `kind` is its id, and begins with the command. */
export function launcher(kind, label, task, prepare, ...beside) {
  const { pending, refusal } = acted(kind),
    { running, ended } = task;
  const launch = button(label, () => start(kind, task, prepare), {
    id: kind,
    className: "primary",
    disabled: !!(pending || running),
  });
  return el(
    "div",
    {},
    row(...beside, launch),
    el(
      "div",
      { id: `${kind}-job`, className: "job" },
      problem(refusal),
      running && progress(running, `/api/jobs/${running.id}/cancel`),
      ended &&
        (ended.error ? warning(forPage(ended.error)) : el("p", { className: "note", role: "status" }, "Cancelled.")),
    ),
  );
}

function progress(job, cancelling) {
  const { done, total } = job;
  const bar = el("progress", { ariaLabel: "Progress", ...(done ? { max: total, value: done } : {}) });
  const cancel = () => act("cancel", () => call(cancelling, {}).finally(look));
  return el(
    "div",
    {},
    row(bar, button("Cancel", cancel, { id: `cancel-${job.id ?? job.ticket}` })),
    note(progressText(job)),
  );
}

function progressText({ kind, state, done, total }) {
  if (state === "waiting") return "Waiting for an earlier job.";
  if (!done) return "Starting. The first study after installing also compiles code, for about 10 s.";
  const unit = kind.startsWith("measure") ? "image" : "fit";
  return done < total
    ? `${done.toLocaleString("en")} of ${counted(total, unit)} done.`
    : "Putting the results together.";
}

/** Every job that the view does not show already, since each holds up the later ones. */
export function elsewhere(shown) {
  const own = tasks()
    .filter((task) => task.running && !shown.includes(task))
    .map((task) => task.running);
  const line = (title, job, path) =>
    el("div", { className: "job" }, el("b", {}, DOING[job.kind.split("-")[0]], title), progress(job, path));
  return el(
    "div",
    { id: "elsewhere" },
    warning(server.silence && `${server.silence} The page keeps trying, and has lost nothing.`, "silence"),
    own.map((run) => line(`: ${run.name}`, run, `/api/jobs/${run.id}/cancel`)),
    server.others.map((job) => line(", started in another tab or program", job, `/api/queue/${job.ticket}/cancel`)),
  );
}

/** Says so where a run's settings are no longer those on the page. */
export function outdated(run, body, what, restore) {
  if (same(run.inputs, body)) return false;
  const text = `${what} is out of date. ${differences(run.inputs, body)}`;
  return el(
    "div",
    { className: "problem outdated", role: "status" },
    text,
    row(button("Restore its settings", restore)),
  );
}

/** Left to the browser, a refused download would show raw JSON or nothing. */
export function download(label, href, name) {
  const onclick = (event) => {
    event.preventDefault();
    act(href, async () => save((await request(href)).content, name));
  };
  return [el("a", { className: "button", href, onclick }, label), problem(acted(href).refusal)];
}

/** As tall as its content, so that the page has one scroll bar. Once shown, it outlasts the server. */
export function frame(run, file, title) {
  const id = `frame-${run.id}`;
  const onload = ({ target }) => {
    const root = target.contentDocument?.documentElement;
    if (root) new ResizeObserver(() => (target.height = root.offsetHeight + 1)).observe(root);
  };
  return (
    (!isLost(run) || $(id)) &&
    el("iframe", { id, title, sandbox: "allow-same-origin", height: 900, onload, src: `/api/jobs/${run.id}/${file}` })
  );
}

/** The report and the files of a comparison or a validation. */
export function keepsakes(run, name) {
  const offer = (label, file) => download(label, `/api/jobs/${run.id}/${file}`, `${name}-${file}`);
  if (isLost(run))
    return warning(
      "cytodiag no longer holds these results, as it was restarted or ran many later jobs. Run it again to download them.",
    );
  return el(
    "div",
    {},
    el("h3", {}, "Keep the results"),
    note("The report holds no patient’s row. The zip adds figures, tables and each row’s predictions."),
    row(
      offer("Download report", "report.html"),
      run.files.includes("manuscript.docx") && offer("Download manuscript", "manuscript.docx"),
      offer("Download all results", "results.zip"),
    ),
  );
}
