// Talking to the server.

export class Refusal extends Error {
  constructor({ detail, field = null, candidates = [], doubts = [], status = 0 }) {
    super(detail);
    Object.assign(this, { field, candidates, doubts, status });
  }
}

/** A GET without `body`; a POST with one, as a form or as JSON. */
export async function request(path, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const options = body && { method: "POST", ...(body instanceof FormData ? { body } : json) };
  let response, content;
  try {
    response = await fetch(path, options);
    content = await response.blob();
  } catch {
    throw new Refusal({ detail: "There is no answer. Is cytodiag serve still running?" });
  }
  const { status, headers } = response;
  if (status >= 500) throw new Refusal({ detail: "cytodiag has a fault. The server’s terminal shows where.", status });
  if (!response.ok) throw new Refusal({ ...JSON.parse(await content.text()), status });
  return { content, headers };
}

export const call = async (path, body) => JSON.parse(await (await request(path, body)).content.text());

export const setup = await call("/setup.json");

export function upload(path, files) {
  if (files.reduce((sum, file) => sum + file.size, 0) > setup.most_bytes) {
    const name = files.length > 1 ? "This set of files" : files[0].name;
    throw new Refusal({
      detail: `${name} is over the limit of ${setup.most_bytes / 1e6} MB. The command line takes more.`,
    });
  }
  if (files.length > 1000) throw new Refusal({ detail: "Put more than 1,000 files in a zip." });
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return call(path, form);
}

export function save(content, download) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const stem = (name) => name.replace(/\.[^.]*$/, "");
