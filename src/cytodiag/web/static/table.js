// Taking in a table, and settling how it is read.

import { call, Refusal, setup, upload } from "./client.js";
import { columnsPanel, OF_COLUMNS } from "./columns.js";
import { $, counted, drop, el, entry, note, reveal, select, step, tick, toggled, warning } from "./dom.js";
import { isLost } from "./jobs.js";
import { answersTo, askedFor, bodyOf, checkedBody, fields, forPage, panel, problem, set } from "./options.js";
import { act, acted, answer, redraw } from "./state.js";

export const OF_FILES = ["missing", ...setup.of_files];
export const OF_STUDY = ["fold_column", "reference", "by"]; // about columns, but sought among a study's settings
const PLACED = ["target", "positive", "all_classes", "group", ...OF_COLUMNS, ...OF_FILES, ...OF_STUDY];
const QUESTIONS = {
  target: "Which column is the outcome? Choose it below.",
  positive: "Which values of the outcome are positive? Tick them below.",
  sheet: "The file has several tables. Which one holds the cases?",
};

/** A file that no setting could make readable is refused here, so it displaces nothing. */
export function tableDrop(place, title, advice, take) {
  const receive = (files) =>
    act(
      `${place}-table`,
      async (isLatest) => {
        const table = await upload("/api/tables", files);
        await call(`/api/tables/${table.id}/columns`, {}).catch((refusal) => {
          if (!askedFor(refusal).some(Boolean)) throw refusal;
        });
        if (isLatest()) take(table);
      },
      `Reading ${files[0].name}…`,
    );
  return drop(title, advice, receive, { id: `${place}-file` });
}

export function dropNews(place) {
  const { pending, doing, refusal } = acted(`${place}-table`);
  return el("div", { role: "status" }, pending && note(doing), problem(refusal, `${place}-file-problem`));
}

export const lostTable = (table) =>
  isLost(table) &&
  warning(
    `cytodiag no longer holds ${table.name}, as it was restarted or took many later files. Upload it again; its settings are kept.`,
  );

/** The table's columns, and what a study would make of them; or a validation, given a `model`. */
export function reading(place, { table, options }, model) {
  const names = model ? setup.commands.validate : setup.commands.inspect;
  const file = bodyOf(setup.of_files, options);
  const columns = answer(`${place} columns ${table.id}`, file, () => call(`/api/tables/${table.id}/columns`, file));
  const inspection = answer(`${place} inspection ${table.id}`, [bodyOf(names, options), model?.id], () =>
    call(`/tables/${table.id}/reading.json?model=${model?.id ?? ""}`, checkedBody(names, options)),
  );
  const { value, refusal } = inspection.pending ? inspection.earlier : inspection;
  const data = (value ?? inspection.lastValue)?.data;
  return { names, columns: columns.value ?? columns.lastValue ?? [], inspection, value, refusal, data };
}

/** Waits for the reading of what was just typed, and points at whatever it leaves open. */
export async function soundReading(place, owner, model) {
  const { inspection } = reading(place, owner, model);
  await inspection.settled;
  if (!inspection.refusal) return;
  redraw(() => $(`${place}-check`) && reveal(`${place}-check`));
  throw new Refusal({ detail: "Step 2 has an open question. Please settle it first." });
}

export function checkStep(place, owner, read, isStudy) {
  const { names, columns, value, refusal } = read,
    data = value?.data;
  const automatic = {
    time: data?.time ? `automatic: ${data.time.column}` : "automatic",
    horizon: data?.time ? `${data.time.horizon}` : "automatic",
  };
  const scope = { id: place, owner, columns, refusal, automatic };
  const several = askedFor(refusal).includes("all_classes")
    ? " Or tick “All classes”, to tell each from every other."
    : "";
  const question = !refusal?.doubts.length && QUESTIONS[refusal?.field];
  const isPlain = question && /^Which |has several/.test(refusal.message) && !askedFor(refusal).includes("transpose");
  const reasons = Object.entries(data?.ignored ?? {}).map(([name, why]) => forPage(`${name}: ${why}`));
  const more = names.filter(
    (name) => !PLACED.includes(name) || (!isStudy && OF_COLUMNS.includes(name) && owner.options[name]?.length),
  );
  const rest = reasons.splice(6).length;
  return el(
    "section",
    { id: `${place}-check`, ariaBusy: `${read.inspection.pending}` },
    step(2, "Check how it was read"),
    el("p", { className: "overview", role: "status" }, el("b", {}, owner.table.name), value && overview(value)),
    isPlain ? warning(question + several, `${place}-problem`) : problem(refusal, `${place}-problem`),
    answersTo(refusal, owner),
    columns.length > 0 && roles(scope, read.data, isStudy),
    el(
      "dl",
      { className: "notes" },
      entry("Needs attention", (data?.warnings ?? []).map(forPage), "attention"),
      entry("Assumed", (data?.assumptions ?? []).map(forPage)),
      entry("Left out", [...reasons, ...(rest ? [`and ${rest} more`] : [])]),
    ),
    isStudy && columns.length > 0 && columnsPanel(scope, value),
    columns.length > 0 &&
      panel(
        `${place}-more`,
        "Follow-up and patient IDs",
        data?.time ? "change the time or the horizon" : "if the outcome is an event, or IDs name visits",
        more,
        scope,
      ),
    panel(`${place}-file-box`, "File settings", "if the table looks wrong", OF_FILES, scope),
  );
}

function overview({ overview: text, data: { rows, rows_read } }) {
  return `: ${text}${rows_read > rows ? ` Left out for lack of an outcome: ${counted(rows_read - rows, "row")}.` : ""}`;
}

function roles({ id, owner, columns, refusal }, data, isStudy) {
  const { options } = owner;
  const asked = refusal?.field === "positive" ? refusal.candidates : null;
  // While a question is open, the server has not said which outcome it took.
  const fitting = columns.filter((column) => asked?.every((value) => column.values.includes(value)));
  const target = options.target || (data?.target ?? (fitting.length === 1 ? fitting[0].name : ""));
  const field = (name, label, hint, choices, chosen, choose) =>
    el(
      "div",
      { className: "field" },
      el("label", { htmlFor: `${id}-${name}` }, label),
      select(choices, chosen, choose, { id: `${id}-${name}`, ariaInvalid: `${refusal?.field === name}` }),
      el("small", {}, hint),
    );

  const outcomes = columns.filter((column) => column.values.length > 1).map(({ name }) => name);
  const chooseTarget = (name) =>
    set(owner, {
      target: name,
      positive: [],
      all_classes: false,
      time: [],
      horizon: "",
      ignore: toggled(options.ignore, name, false),
      keep: toggled(options.keep, name, false),
    });

  const values = asked ?? columns.find(({ name }) => name === target)?.values ?? [];
  const found = values.filter(
    (value) => !asked && data?.target === target && `+${data.positive}+`.includes(`+${value}+`),
  );
  const chosen = options.positive?.length ? options.positive : found;
  const box = (value, at) => {
    const choose = (on) =>
      set(owner, { target, all_classes: false, positive: values.length > 2 ? toggled(chosen, value, on) : [value] });
    return tick(value, chosen.includes(value), choose, {
      id: `${id}-class-${at}`,
      name: `${id}-class`,
      type: values.length > 2 ? "checkbox" : "radio",
    });
  };

  // Each case is then called its likeliest class, so there is no cut and no follow-up.
  const withoutMeaning = Object.fromEntries(
    ["positive", "time", "horizon", ...setup.rules].map((name) => [name, null]),
  );
  const chooseAll = (on) => set(owner, { target, all_classes: on, ...withoutMeaning });
  const every =
    isStudy &&
    (values.length > 2 || options.all_classes) &&
    tick("All classes", !!options.all_classes, chooseAll, { id: `${id}-all_classes` });

  const others = columns.map(({ name }) => name).filter((name) => name !== target);
  const automatic = !options.group && data?.group ? `automatic: ${data.group}` : "automatic";
  return fields(
    field(
      "target",
      "Outcome",
      "The column to predict.",
      [["", refusal?.field === "target" ? "Choose…" : "automatic"], ...outcomes],
      target,
      chooseTarget,
    ),
    (isStudy || data?.positive !== "") &&
      el(
        "fieldset",
        {},
        el("legend", {}, "Positive class"),
        el("div", { className: "ticks" }, values.map(box)),
        el("small", {}, "The values that mean disease."),
        every,
      ),
    field(
      "group",
      "Patient column",
      "One patient’s rows stay together.",
      [["", automatic], ["none", "none: each row is a patient"], ...others],
      options.group ?? "",
      (group) => set(owner, { group, group_pattern: "" }),
    ),
  );
}
