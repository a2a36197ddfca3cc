// One case's risk, decision, doubts and explanation.

import { el, note, warning } from "./dom.js";

const MOST_REASONS = 8;
const MEANINGS = {
  "refused: mostly blank": "Too many values are blank.",
  "refused: implausible values": "Some values are implausible. Check their units.",
  "imputed:": "Not given, so filled in:",
  "outside range:": "Outside the training range:",
  "far outside range:": "Far outside the training range:",
};

const share = (fraction) => `${100 * fraction}%`;

/** No model is certain, so a risk is never written as 0% or 100%. */
function riskText(risk) {
  if (risk < 0.001) return "< 0.1%";
  return risk > 0.999 ? "> 99.9%" : `${(100 * risk).toFixed(1)}%`;
}

export function outcome(model, values, score) {
  const doubts = doubtsOf(score.flags);
  if (score.decision === null) return [el("p", { className: "decision" }, "No decision"), ...doubts];
  const side = score.decision === model.positive ? "positive" : "negative";
  const subject = score.risks ? score.decision : model.wording.positive;
  return [
    el("p", { className: "risk" }, `Risk of ${subject}`, el("strong", {}, riskText(score.risk))),
    score.risks ? eachClass(score.risks) : scale(model, score.risk, side === "positive"),
    el("p", { className: "decision" }, `Decision: ${score.risks ? score.decision : model.wording[side]}`),
    score.uncertain && warning("Uncertain. The model would refer this case for a closer look."),
    ...doubts,
    ...reasons(subject, values, score),
    note(`Scored by ${model.file.label}${score.risks ? "" : `, at a prevalence of ${riskText(model.prevalence)}`}.`),
  ];
}

function eachClass(risks) {
  const line = ([label, risk]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, label),
      el("td", {}, el("div", { className: "bar down", style: { width: share(risk) } })),
      el("td", {}, riskText(risk)),
    );
  return el(
    "table",
    { className: "classes" },
    el(
      "tbody",
      {},
      Object.entries(risks)
        .sort((one, other) => other[1] - one[1])
        .map(line),
    ),
  );
}

function doubtsOf(flags) {
  return flags
    .split("; ")
    .filter(Boolean)
    .map((flag) => {
      const start = Object.keys(MEANINGS).find((kind) => flag.startsWith(kind));
      return warning(start ? MEANINGS[start] + flag.slice(start.length) : flag);
    });
}

function scale({ threshold, uncertain_bounds: [low, high] }, risk, positive) {
  const label = `threshold ${riskText(threshold)}`;
  const at = { left: share(threshold) };
  return el(
    "div",
    { className: "scale", role: "img", ariaLabel: `The risk beside the ${label}` },
    el("div", { className: "band", title: "Uncertain", style: { left: share(low), width: share(high - low) } }),
    el("div", { className: "threshold", style: at }),
    el("small", { style: { ...at, translate: share(-threshold) } }, label),
    el("div", { className: `dot ${positive ? "up" : "down"}`, style: { left: share(risk) } }),
  );
}

/** From the risk before any value is known to the final one, a value at a time. */
function reasons(subject, values, { contributions, starting_risk: start, risk }) {
  const parts = Object.entries(contributions)
    .filter(([, part]) => Math.abs(part) > 1e-9)
    .map(([name, part]) => ({ name, value: values[name], part }))
    .sort((one, other) => Math.abs(other.part) - Math.abs(one.part));
  if (parts.length > MOST_REASONS + 1) {
    const rest = parts.splice(MOST_REASONS);
    parts.push({ name: `${rest.length} others together`, part: rest.reduce((sum, r) => sum + r.part, 0) });
  }
  const longest = Math.max(0.1, ...parts.map(({ part }) => Math.abs(part)));
  let odds = start / (1 - start);
  const steps = parts.map((one) => reason(one, longest, (odds *= Math.exp(one.part)) / (1 + odds)));
  const end = (title, own) =>
    el("tr", { className: "end" }, el("th", { scope: "row", colSpan: 3 }, title), el("td", {}, riskText(own)));
  const widths = el(
    "colgroup",
    {},
    ["name", "track", "part", "after"].map((className) => el("col", { className })),
  );
  const text =
    "It starts with every value filled in from training, as if none were known. Each line gives what a value adds " +
    `to the log odds, and the risk so far. Orange raises the risk of ${subject} and blue lowers it. ` +
    "This describes the model, and not causes.";
  return [
    el("h3", {}, "Why"),
    el(
      "table",
      { className: "reasons" },
      widths,
      el("tbody", {}, end("Starting risk", start), steps, end("Final risk", risk)),
    ),
    note(text),
  ];
}

function reason({ name, value, part }, longest, after) {
  const width = Math.abs(part) / longest / 2;
  const style = { width: share(width), marginLeft: share(part > 0 ? 0.5 : 0.5 - width) };
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, name, value && el("span", { className: "quiet" }, ` ${value}`)),
    el("td", { className: "track" }, el("div", { className: `bar ${part > 0 ? "up" : "down"}`, style })),
    el("td", {}, `${part > 0 ? "+" : "−"}${Math.abs(part).toFixed(2)}`),
    el("td", { className: "quiet" }, riskText(after)),
  );
}
