/** @import { AnnotatedRemark, Location, Page, Row } from "./types" */
/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";
import { inlining, thousands, tone } from "./format.js";
import { kindLink, mark, withCode } from "./parts.js";
import { leadsTo, toSubject } from "./state.js";

/**
 * @typedef {object} Remark A record in a list of those at one place.
 * @property {string} key
 * @property {string} parent the key of the record that it is nested in
 * @property {string} within that record's message
 * @property {string} kind
 * @property {string} outcome
 * @property {string} message
 * @property {boolean} superseded
 * @property {Location} [location]
 * @property {string[]} facts
 * @property {number[]} [picks] the IDs of its copies in the annotation that is in view
 * @property {number} [number] its place in the Remarks tab
 */

/**
 * Tells what is not as usual about a copy.
 * @param {{role?: string, fate?: string, tie?: string}} copy
 */
export function copyFacts({ role, fate, tie }) {
  return [
    role && !["scalar", "setup"].includes(role) ? `${role} copy` : "",
    fate === "kept" ? "" : (fate ?? ""),
    tie === "located" ? "matched by location" : "",
  ].filter(Boolean);
}

/**
 * @param {Row} row
 * @returns {Remark}
 */
export function remarkOfRow(row) {
  const where = inlining(row.inlined_at, row.host || row.function);
  const facts = [where, row.copies > 1 ? `${thousands(row.copies)} copies` : ""].filter(Boolean);
  return { ...row, key: String(row.number), parent: String(row.parent), facts };
}

/**
 * Lists each record once, in the compiler's order, with what holds for all of its copies here.
 * @param {AnnotatedRemark[]} copies
 * @param {AnnotatedRemark[]} all those of the function
 * @returns {Remark[]}
 */
export function remarksOfCopies(copies, all) {
  const inOrder = [...new Set(copies)].sort((a, b) => a.id - b.id);
  return [...Map.groupBy(inOrder, (copy) => copy.record).values()].map((own) => {
    const [first] = own;
    return {
      ...first,
      key: first.record,
      parent: first.parent ?? "",
      within: (first.parent && all.findLast((r, i) => i < first.id && r.record === first.parent)?.message) || "",
      superseded: false,
      facts: copyFacts(first).filter((fact) => own.every((copy) => copyFacts(copy).includes(fact))),
      picks: own.map((copy) => copy.id),
    };
  });
}

/** Outcomes, the most pressing first. */
const urgency = ["failed", "missed", "passed", "analysis"];

/** @param {Remark} remark */
function urgencyOf(remark) {
  return remark.superseded || !urgency.includes(remark.outcome) ? urgency.length : urgency.indexOf(remark.outcome);
}

/**
 * The change of state that opens a record.
 * @param {number} number
 */
export function toRecord(number) {
  return toSubject("remarks", { record: String(number), copy: "" });
}

/**
 * @param {Remark[]} repeats
 * @param {boolean} isOrphan is set if its parent is not listed
 */
function remarkLine(repeats, isOrphan) {
  const [remark] = repeats;
  const facts = [
    repeats.length > 1 && `${repeats.length} times`,
    remark.superseded && "overturned later",
    ...remark.facts,
  ];
  const picks = repeats.flatMap((each) => each.picks ?? []);
  return [
    mark(remark.outcome),
    h(
      "span",
      "",
      h("span", remark.superseded ? "superseded" : "", withCode(remark.message)),
      " ",
      kindLink(remark.kind),
      h("span", "faint", ` ${facts.filter(Boolean).join(", ")} `),
      picks.length && leadsTo(h("a", "lead", "its instructions"), { at: "", pick: picks.join() }, true),
      remark.number && leadsTo(h("a", "lead", "open"), toRecord(remark.number)),
      isOrphan && remark.within && h("span", "within", `under ${remark.within}`),
    ),
  ];
}

/**
 * Lists remarks. Those nested in another keep the compiler's order, and fold under it if it is listed.
 * Of the others, the most pressing come first, and repeats that lead to the same code share a line.
 * @param {Remark[]} remarks
 */
export function remarkList(remarks) {
  const listed = new Set(remarks.map((remark) => remark.key));
  const under = Map.groupBy(remarks, (remark) => (listed.has(remark.parent) ? remark.parent : ""));
  /** @param {Remark} r */
  const saying = (r) =>
    r.number || r.within || under.has(r.key) ? r.key : [r.kind, r.message, r.superseded, r.facts].join();
  /**
   * @param {Remark[]} repeats
   * @returns {HTMLElement}
   */
  const item = (repeats) => {
    const line = remarkLine(repeats, !listed.has(repeats[0].parent));
    const nested = under.get(repeats[0].key)?.map((remark) => item([remark]));
    return nested ? h("details", "", h("summary", "remark", line), nested) : h("div", "remark", line);
  };
  /** @param {Remark} r */
  const rank = (r) => (r.within || under.has(r.key) ? urgency.length + 1 : urgencyOf(r));
  const outermost = (under.get("") ?? []).sort((a, b) => rank(a) - rank(b));
  return h("div", "remark-list", [...Map.groupBy(outermost, saying).values()].map(item));
}

/**
 * Lists a page of rows, and says if there are more.
 * @param {Page<Row>} page
 */
export function rowList({ rows, total }) {
  return [
    remarkList(rows.map(remarkOfRow)),
    total > rows.length && h("p", "faint", `And ${thousands(total - rows.length)} more: the Remarks tab has all.`),
  ];
}

/** @param {Remark[]} remarks */
export function standingOutcomes(remarks) {
  return remarks.filter((remark) => !remark.superseded).map((remark) => remark.outcome);
}

/**
 * A button that counts a row's remarks, and shows or hides them under the row.
 * @param {number} count
 * @param {string[]} outcomes
 * @param {() => Child[] | Promise<Child[]>} content
 */
export function remarkBadge(count, outcomes, content) {
  const className = `badge ${tone(urgency.find((outcome) => outcomes.includes(outcome)))}`;
  const label = count < 1000 ? String(count) : `${Math.floor(count / 1000)}k`;
  const title = "Show the remarks";
  const badge = h("button", { type: "button", className, title, tabIndex: -1, ariaExpanded: "false" }, label);
  const list = h("div", "remarks");
  badge.addEventListener("click", async (event) => {
    event.stopPropagation();
    badge.ariaExpanded = String(!list.isConnected);
    if (list.isConnected) return list.remove();
    badge.closest(".row")?.after(list);
    list.replaceChildren(h("div", "", await content()));
    // As much of the list as fits comes into view, but not at the cost of its row.
    list.scrollIntoView({ block: "nearest" });
    badge.scrollIntoView({ block: "nearest" });
  });
  return badge;
}
