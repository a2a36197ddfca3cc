import { setup } from "./client.js";
import { $ } from "./dom.js";
import { showReference } from "./reference.js";
import { startScore } from "./score.js";
import { startStudy } from "./study.js";

const VIEWS = ["study", "score", "api"];

function showView() {
  const asked = location.hash.slice(1);
  const view = VIEWS.includes(asked) ? asked : setup.has_model ? "score" : "study";
  for (const name of VIEWS) {
    $(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  scrollTo(0, 0);
  if (view === "api") showReference();
}

addEventListener("hashchange", showView);
// Left to the browser, a form would load the page again with its values in the address.
addEventListener("submit", (event) => event.preventDefault());
startStudy();
await startScore();
showView();
