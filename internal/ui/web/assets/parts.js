/** @import { Finding, Location, Remark, Suggestion } from "./types" */
import { h } from "./dom.js";
import { lineKey, place, tone } from "./format.js";
import { leadsTo } from "./state.js";

/**
 * A link that shows a line in the source pane.
 * @param {Location | undefined} location
 */
export function jump(location) {
  if (!location?.line) return undefined;
  const key = lineKey(location);
  return leadsTo(h("a", { className: "place", title: key }, place(location)), { at: key });
}

/**
 * A link to a kind's explanation.
 * @param {string} kind
 */
export function kindLink(kind) {
  return leadsTo(h("a", { className: "kind", title: "What does this mean?" }, kind), { kind });
}

/**
 * A mark whose shape, as well as its colour, tells the outcome.
 * @param {string | undefined} outcome
 */
export function mark(outcome) {
  return h("span", { className: `mark ${tone(outcome)}`, title: outcome ?? "no finding" });
}

/**
 * The catalog's prose marks code with backquotes.
 * @param {string} text
 */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? h("code", "quoted", piece) : piece));
}

/**
 * Shows a finding. Its later notes and suggestions fold, and more so after the first finding.
 * @param {Finding} finding
 * @param {number} index
 */
export function findingCard(finding, index) {
  const notes = finding.notes.map((note) =>
    h("p", "note", h("b", "", "note"), h("span", "", withCode(note.message), " ", jump(note.location))),
  );
  const suggestions = finding.suggestions.map(suggestionLine);
  const folded = [...notes.splice(index ? 1 : 3), ...suggestions.splice(index ? 1 : 2)];
  const repeats = finding.repeats && h("span", "faint", ` and ${finding.repeats} more like it`);
  const headline = h("p", "", h("strong", "", withCode(finding.message)), repeats, " ", jump(finding.location));
  return h(
    "article",
    `finding ${tone(finding.outcome)}`,
    h("header", "", headline, kindLink(finding.kind)),
    notes,
    suggestions,
    folded.length > 1 ? h("details", "", h("summary", "", `${folded.length} more`), folded) : folded,
  );
}

/** @param {Suggestion} suggestion */
function suggestionLine({ message, flags, assumes }) {
  const unnamed = flags.filter((flag) => !message.includes(flag)).flatMap((flag) => [" ", h("code", "quoted", flag)]);
  const assumption = assumes && h("span", "faint", withCode(` (assumes ${assumes})`));
  return h("p", "suggestion", h("b", "", "try"), h("span", "", withCode(message), unnamed, assumption));
}

/** Outcomes, the most pressing first. */
const urgency = ["failed", "missed", "passed", "analysis"];

/** @param {Remark} remark */
function urgencyOf(remark) {
  return remark.superseded || !urgency.includes(remark.outcome) ? urgency.length : urgency.indexOf(remark.outcome);
}

/**
 * @param {Remark} remark
 * @param {number} times
 */
function remarkLine(remark, times) {
  const facts = [
    times > 1 && `${times} times`,
    remark.superseded && "overturned later",
    remark.role && !["scalar", "setup"].includes(remark.role) && `${remark.role} copy`,
    remark.fate !== "kept" && remark.fate,
    remark.tie === "located" && "matched by location",
  ].filter(Boolean);
  return [
    mark(remark.outcome),
    h(
      "span",
      remark.superseded ? "superseded" : "",
      remark.message,
      " ",
      kindLink(remark.kind),
      facts.length && h("span", "faint", ` ${facts.join(", ")}`),
    ),
  ];
}

/**
 * Lists remarks, the most pressing first. Repeats share a line, and those nested in another of the list fold under it.
 * @param {Remark[]} remarks
 */
export function remarkList(remarks) {
  const listed = new Set(remarks.map((remark) => remark.number));
  const under = Map.groupBy(remarks, (remark) => (listed.has(remark.parent) ? remark.parent : 0));
  /** @param {Remark} r */
  const saying = (r) => (under.has(r.number) ? r.number : [r.kind, r.message, r.superseded, r.role, r.fate].join());
  /** @param {Remark[]} siblings */
  const items = (siblings) => [...Map.groupBy(siblings, saying).values()].map(item);
  /**
   * @param {Remark[]} repeats
   * @returns {HTMLElement}
   */
  const item = (repeats) => {
    const [remark] = repeats;
    const nested = under.get(remark.number);
    return nested
      ? h("details", "", h("summary", "remark", remarkLine(remark, 1)), items(nested))
      : h("div", "remark", remarkLine(remark, repeats.length));
  };
  return h("div", "remarks", items((under.get(0) ?? []).sort((a, b) => urgencyOf(a) - urgencyOf(b))));
}

/**
 * A button that counts a row's remarks, and shows or hides them under the row.
 * @param {HTMLElement} row
 * @param {Remark[]} remarks
 */
export function remarkBadge(row, remarks) {
  if (!remarks.length) return h("span", "");
  const worst = urgency[Math.min(...remarks.map(urgencyOf))];
  const badge = h(
    "button",
    { type: "button", className: `badge ${tone(worst)}`, title: "Show the remarks", ariaExpanded: "false" },
    String(remarks.length),
  );
  badge.addEventListener("click", (event) => {
    event.stopPropagation();
    const open = badge.ariaExpanded === "true";
    badge.ariaExpanded = String(!open);
    if (open) row.nextElementSibling?.remove();
    else row.after(remarkList(remarks));
  });
  return badge;
}
