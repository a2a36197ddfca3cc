// A job's progress bar, with its cancel button.

import { attempt, call, Refusal } from "./client.js";
import { counted, el, fill } from "./dom.js";

const PAUSE = 200; // milliseconds between polls

/** Follows the job that `start` gives, and passes its status to `finish` if it gets done. */
export async function follow(box, start, finish) {
  const bar = el("progress", { ariaLabel: "Progress" });
  const cancel = el("button", { type: "button" }, "Cancel");
  const note = el("p", { className: "note" }, "Starting.");
  const problem = el("p", { className: "problem", role: "alert" });
  fill(box, el("div", { className: "row" }, bar, cancel), note);
  cancel.focus();
  const refusal = await attempt(problem, async () => {
    const started = start();
    cancel.onclick = () => started.then(({ id }) => call(`/api/jobs/${id}/cancel`, {}));
    let job = await started;
    while (job.state === "waiting" || job.state === "running") {
      if (job.done) Object.assign(bar, { max: job.total, value: job.done });
      note.textContent = progressText(job);
      await new Promise((resume) => setTimeout(resume, PAUSE));
      job = await call(`/api/jobs/${job.id}`);
    }
    if (job.state === "failed") throw new Refusal({ detail: job.error });
    fill(box, job.state === "cancelled" && el("p", { className: "note", role: "status" }, "Cancelled."));
    if (job.state === "done") await finish(job);
  });
  if (refusal) fill(box, problem);
}

/** Cancels the job that `box` follows, if there is one. */
export const abandon = (box) => box.querySelector("button")?.click();

function progressText({ state, done, total }) {
  if (state === "waiting") return "Waiting for an earlier study.";
  if (!done) return "Starting. The first study after installing also compiles code, for about 10 s.";
  return done < total ? `${done.toLocaleString("en")} of ${counted(total, "fit")} done.` : "Putting the results together.";
}
