// Talking to the server, and showing what it refuses.

export class Refusal extends Error {
  constructor({ detail, field = null, candidates = [], doubts = [] }) {
    super(doubts.length ? "Please decide:" : detail);
    Object.assign(this, { field, candidates, doubts });
  }
}

/** A GET without `body`; a POST with one, as a form or as JSON. */
export async function request(path, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const options = body && { method: "POST", ...(body instanceof FormData ? { body } : json) };
  const response = await fetch(path, options).catch(() => {
    throw new Refusal({ detail: "There is no answer. Is cytodiag serve still running?" });
  });
  if (response.status >= 500) {
    throw new Refusal({ detail: "cytodiag has a fault. The server’s terminal shows where." });
  }
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

export const call = async (path, body) => (await request(path, body)).json();

export const setup = await call("/setup.json");

export function formWith(file, fields = {}) {
  if (file.size > setup.most_bytes) {
    const detail = `${file.name} is over the limit of ${setup.most_bytes / 1e6} MB. The command line takes larger files.`;
    throw new Refusal({ detail });
  }
  const form = new FormData();
  form.append("file", file);
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) form.append(name, value);
  }
  return form;
}

/** Runs `action`, and shows in `box` why the server refused it. Gives the refusal, if any. */
export async function attempt(box, action) {
  box.textContent = "";
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    box.textContent = forPage(error.message);
    return error;
  }
}

/** Gives a function that starts a turn; a turn's function tells whether it is still the latest. */
export function turns() {
  let latest = 0;
  return () => {
    const own = ++latest;
    return () => own === latest;
  };
}

// Messages are written for the command line. These are the page's names for its options.
const PHRASES = [
  [/ \(--[a-z-]+( none)?\)/g, ""],
  [/with --fold-column .*/g, "with “Site column”"],
  [/left out by --ignore/g, "left out by you"],
  [/--ignore it/g, "untick it under Columns"],
  [/--keep it/g, "tick it under Columns"],
  [/--(ignore|keep)/g, "its tick box under Columns"],
];
const CONTROLS = {
  target: "Outcome", positive: "Positive class", group: "Patient column", categorical: "Read as",
  numeric: "Read as",
  missing: "Missing codes", sheet: "Sheet", header: "Heading row", separator: "Separator",
  decimal: "Decimal mark", encoding: "Encoding", folds: "Folds", "fold-column": "Site column",
  by: "Subgroups", models: "Models", repeats: "Repeats", transpose: "Patients are in: columns",
};

export function forPage(message) {
  const text = PHRASES.reduce((sofar, [flag, words]) => sofar.replace(flag, words), message);
  return text.replace(/--([a-z-]+)/g, (flag, name) => (CONTROLS[name] ? `“${CONTROLS[name]}”` : flag));
}

/** Kept for this tab only, so that a reload loses no study. Never a case's values. */
export const memory = {
  get: (key) => JSON.parse(sessionStorage.getItem(key)),
  set: (key, value) => sessionStorage.setItem(key, JSON.stringify(value)),
};
