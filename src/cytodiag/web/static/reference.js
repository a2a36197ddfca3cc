// The API's reference, drawn from its OpenAPI description.

import { call } from "./client.js";
import { $, el, fill } from "./dom.js";
import { current } from "./score.js";

export async function showReference() {
  $("example").textContent = example();
  const { paths, components } = await call("/openapi.json");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, about]) => ({ path, method, ...about })),
  );
  const section = ([tag, own]) =>
    el("section", {}, el("h2", {}, tag), el("dl", {}, own.map((one) => line(one, components.schemas))));
  fill($("endpoints"), Object.entries(Object.groupBy(operations, ({ tags }) => tags[0])).map(section));
}

function example() {
  const features = current?.model.features ?? [{ name: "feature", typical: 1.5 }];
  const body = JSON.stringify(Object.fromEntries(features.map((f) => [f.name, f.typical])));
  const url = `${location.origin}/api/predict${current?.id ? `?model=${current.id}` : ""}`;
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
