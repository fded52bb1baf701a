/** @import { Finding, Location, Remark } from "./types" */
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

/** @param {Finding} finding */
export function findingCard(finding) {
  return h(
    "article",
    `finding ${tone(finding.outcome)}`,
    h(
      "header",
      "",
      h(
        "p",
        "",
        h("strong", "", finding.message),
        finding.repeats && h("span", "faint", ` and ${finding.repeats} more like it`),
        " ",
        jump(finding.location),
      ),
      kindLink(finding.kind),
    ),
    finding.notes.map((note) =>
      h("p", "note", h("b", "", "note"), h("span", "", note.message, " ", jump(note.location))),
    ),
    finding.suggestions.map((s) =>
      h(
        "p",
        "suggestion",
        h("b", "", "try"),
        h(
          "span",
          "",
          s.message,
          s.flags.filter((flag) => !s.message.includes(flag)).flatMap((flag) => [" ", h("code", "", flag)]),
          s.assumes && h("span", "faint", ` (assumes ${s.assumes})`),
        ),
      ),
    ),
  );
}

/** @param {Remark} remark */
function remarkLine(remark) {
  const facts = [
    remark.superseded && "overturned later",
    remark.role && remark.role !== "scalar" && `${remark.role} copy`,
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
 * Lists remarks. Those nested in another of the list fold under it.
 * @param {Remark[]} remarks
 */
export function remarkList(remarks) {
  const listed = new Set(remarks.map((remark) => remark.number));
  const under = Map.groupBy(remarks, (remark) => (listed.has(remark.parent) ? remark.parent : 0));
  /**
   * @param {Remark} remark
   * @returns {HTMLElement}
   */
  const item = (remark) => {
    const nested = under.get(remark.number);
    return nested
      ? h("details", "", h("summary", "remark", remarkLine(remark)), nested.map(item))
      : h("div", "remark", remarkLine(remark));
  };
  return h("div", "remarks", (under.get(0) ?? []).map(item));
}

/**
 * A button that counts a row's remarks, and shows or hides them under the row.
 * @param {HTMLElement} row
 * @param {Remark[]} remarks
 */
export function remarkBadge(row, remarks) {
  if (!remarks.length) return h("span", "");
  const standing = remarks.filter((remark) => !remark.superseded).map((remark) => remark.outcome);
  const worst = ["failed", "missed", "passed", "analysis"].find((outcome) => standing.includes(outcome));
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
