import { $, el, patch } from "./dom.js";
import { elsewhere, isHeld, keepLooking, look, server } from "./jobs.js";
import { referenceView } from "./reference.js";
import { scoreView } from "./score.js";
import { change, drawWith, isNewTab, noCohort, noImages, redraw, state } from "./state.js";
import { studyView } from "./study.js";
import { validateView } from "./validate.js";

const measuring = (place) => state.open[`${place}-images`] && state.images[place].measuring;
const VIEWS = {
  study: {
    title: "Study",
    draw: studyView,
    tasks: () => [state.studies[0]?.comparing, state.studies[0]?.training, measuring("study")],
  },
  score: { title: "Score", draw: scoreView, tasks: () => [measuring("cases")] },
  validate: { title: "Validate", draw: validateView, tasks: () => [state.cohort.validating, measuring("cohort")] },
  api: { title: "API", draw: referenceView, tasks: () => [] },
};
const visited = new Set(); // these stay drawn, so that a report is not fetched again

function draw() {
  const asked = location.hash.slice(1),
    current = Object.hasOwn(VIEWS, asked) ? asked : state.start;
  const views = Object.entries(VIEWS),
    focused = document.activeElement.id;
  visited.add(current);
  patch($("page"), [
    el(
      "nav",
      { ariaLabel: "Pages" },
      views.map(([name, { title }]) =>
        el("a", { href: `#${name}`, ariaCurrent: name === current ? "page" : null }, title),
      ),
    ),
    elsewhere(VIEWS[current].tasks()),
    el(
      "main",
      {},
      views.map(([name, view]) =>
        el("div", { id: `${name}-view`, hidden: name !== current }, visited.has(name) && view.draw()),
      ),
    ),
  ]);
  $(focused)?.focus({ preventScroll: true }); // it may have moved in its list
}

await look();
if (isNewTab) {
  if (!isHeld(state.cohort.validating)) change(state.cohort, noCohort());
  if (!isHeld(state.images.study.measuring)) change(state.images.study, noImages());
  const studies = state.studies.filter(({ comparing }) => isHeld(comparing));
  change(state, { studies, start: server.first_model ? "score" : "study" });
}
addEventListener("hashchange", () => redraw(() => scrollTo(0, 0)));
drawWith(draw);
keepLooking();
