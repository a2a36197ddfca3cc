// The page's one state. Everything shown is drawn from it, or from an answer that is bound to it.

import { Refusal } from "./client.js";

const KEY = "cytodiag-1";
const MOST_SHARED = 16; // as many as the server holds jobs
const TYPING = 400; // milliseconds without a key before the server is asked
const stored = (storage, part = "") => JSON.parse(storage.getItem(KEY + part));
export const noCohort = () => ({ table: null, options: {}, validating: {}, update: false });
export const noImages = () => ({ images: null, labels: null, masks: null, options: {}, measuring: {} });

/** It survives a reload, and a new tab takes over what was run. It has no case's values. */
export const state = stored(sessionStorage) ?? {
  studies: stored(localStorage) ?? [], // {table, options, comparing, training}; the first is shown
  model: null, // {id, label}
  scoring: { options: {} }, // those that one case and a table share
  cases: { table: null, options: {} },
  cohort: stored(localStorage, "-cohort") ?? noCohort(),
  images: { study: stored(localStorage, "-images") ?? noImages(), cases: noImages(), cohort: noImages() },
  open: {}, // panels
};
export const isNewTab = !stored(sessionStorage);

export function change(target = {}, changes = {}) {
  Object.assign(target, changes);
  sessionStorage.setItem(KEY, JSON.stringify(state));
  share();
  redraw();
}

/** For a panel's summary. The browser's own toggle is told too late, and could undo a redraw. */
export function folding(id, open) {
  if (open) state.open[id] = true; // one that the page opened stays open
  const onclick = (event) => {
    event.preventDefault();
    change(state.open, { [id]: !open });
  };
  return { onclick };
}

export const wasRun = ({ comparing }) => comparing.running || comparing.done;
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const sameTable = (one, other) => one.digest === other.digest && one.name === other.name;

const runStudies = () => state.studies.filter(wasRun).map((study) => JSON.stringify(study));
const singles = () => ({ "-cohort": JSON.stringify(state.cohort), "-images": JSON.stringify(state.images.study) });
let shared = runStudies(),
  sharedSingles = singles();

/** Only what this tab changed is written, so that it erases no work of another tab. */
function share() {
  const before = shared;
  shared = runStudies();
  const fresh = shared.filter((text) => !before.includes(text)).map((text) => JSON.parse(text));
  const dropped = before.filter((text) => !shared.includes(text));
  const rest = (stored(localStorage) ?? []).filter(
    (study) => !dropped.includes(JSON.stringify(study)) && !fresh.some(({ table }) => sameTable(table, study.table)),
  );
  localStorage.setItem(KEY, JSON.stringify([...fresh, ...rest].slice(0, MOST_SHARED)));
  for (const [part, text] of Object.entries(singles()))
    if (text !== sharedSingles[part]) localStorage.setItem(KEY + part, (sharedSingles[part] = text));
}

let draw,
  due = false,
  pressed = false,
  typedAt = 0;
const afterwards = [];

/** Nothing moves while a button is held, or the click would miss it. */
export function redraw(then) {
  if (then) afterwards.push(then);
  due = true;
  queueMicrotask(() => {
    if (!due || pressed || !draw) return;
    due = false;
    draw();
    for (const action of afterwards.splice(0)) action();
  });
}

export function drawWith(drawing) {
  draw = drawing;
  const release = () => setTimeout(() => ((pressed = false), due && redraw()));
  addEventListener(
    "pointerdown",
    ({ target, button }) => (pressed = !button && !!target.closest("button, a, summary, .tick")),
  );
  for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, release);
  addEventListener("input", ({ inputType }) => inputType && (typedAt = Date.now()), true);
  redraw();
}

export const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

async function settle(own, work) {
  try {
    own.value = await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    own.refusal = error;
  }
  own.pending = false;
  redraw();
}

const answers = new Map(),
  actions = new Map();

/**
 * What the server says to `inputs`: {pending, value, refusal}. It is asked once, and again when they
 * change, so a slow answer to older inputs is never seen. `earlier` can hold the layout meanwhile.
 */
export function answer(name, inputs, ask) {
  const before = answers.get(name),
    key = JSON.stringify(inputs);
  if (before?.key === key) return before;
  const { value, refusal } = (before?.pending ? before.earlier : before) ?? {};
  const own = { key, pending: true, earlier: { value, refusal }, lastValue: value ?? before?.lastValue };
  answers.set(name, own);
  own.settled = settle(own, async () => {
    if (Date.now() - typedAt < TYPING) await sleep(TYPING);
    if (answers.get(name) === own) return ask();
  });
  return own;
}

/** Asks again wherever the server could not be reached, or no longer held something. */
export function retry() {
  for (const own of answers.values()) if ([0, 404].includes(own.refusal?.status)) own.key = null;
  redraw();
}

/** Runs what the user asked for. `work` gets a function that tells whether they asked again since. */
export function act(name, work, doing = "") {
  const own = { pending: true, doing };
  actions.set(name, own);
  redraw();
  own.settled = settle(own, () => work(() => actions.get(name) === own));
  return own;
}

export const acted = (name) => actions.get(name) ?? {};
export const forget = (name) => actions.delete(name);
export const forgetRefusals = () => actions.forEach((own, name) => own.refusal && forget(name));
