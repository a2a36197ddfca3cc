// The API's reference, drawn from its OpenAPI description.

import { call } from "./client.js";
import { el } from "./dom.js";
import { openModel } from "./model.js";
import { answer, state } from "./state.js";

export function referenceView() {
  const { paths = {}, components } = answer("openapi", null, () => call("/openapi.json")).value ?? {};
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, about]) => ({ path, method, ...about })),
  );
  const section = ([tag, own]) =>
    el(
      "section",
      {},
      el("h2", {}, tag),
      el(
        "dl",
        {},
        own.map((one) => line(one, components.schemas)),
      ),
    );
  const full = el("a", { href: "/openapi.json" }, "openapi.json");
  return [
    el("p", { className: "verdict" }, "Score cases from your own programs."),
    el(
      "p",
      {},
      "The API gives the same numbers as the command line, and ",
      full,
      " describes it in full. A refusal has a 4xx status, a detail and the field at fault.",
    ),
    el("pre", {}, example(openModel())),
    el("div", { id: "endpoints" }, Object.entries(Object.groupBy(operations, ({ tags }) => tags[0])).map(section)),
  ];
}

function example(model) {
  const features = model?.features ?? [{ name: "feature", typical: 1.5 }];
  const body = JSON.stringify(Object.fromEntries(features.map((f) => [f.name, f.typical])));
  const url = `${location.origin}/api/predict${model ? `?model=${state.model.id}` : ""}`;
  return `curl '${url}' \\\n  -H 'Content-Type: application/json' \\\n  -d '${body.replaceAll("'", "\\u0027")}'`;
}

function line({ method, path, description, parameters = [], requestBody }, schemas) {
  const [body] = Object.values(requestBody?.content ?? {});
  const fields = Object.keys(schemas[body?.schema.$ref?.split("/").pop()]?.properties ?? {});
  const query = parameters.filter((p) => p.in === "query").map(({ name }) => name);
  const list = (title, names) => names.length > 0 && el("p", { className: "note" }, `${title}: ${names.join(", ")}`);
  const text = description.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));
  return el(
    "div",
    {},
    el("dt", {}, el("code", {}, `${method.toUpperCase()} ${path}`)),
    el("dd", {}, text, list("Query", query), list("Body", fields)),
  );
}
