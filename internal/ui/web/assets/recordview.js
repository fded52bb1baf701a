/** @import { Backend, RecordCopy, RecordDetail, Row } from "./types" */
/** @import { View } from "./panes.js" */
import { seeServe } from "./archive.js";
import { CodePane } from "./codepane.js";
import { h, lazyFold, reveal } from "./dom.js";
import { counted, inlining, known, lineKey, thousands, tone } from "./format.js";
import { indicesIn, readListing } from "./listing.js";
import { linkPanes } from "./panes.js";
import { copySelector, findingsBox, inlinedAt, jump, kindLink, withCode } from "./parts.js";
import { copyFacts, rowList, toRecord } from "./remarks.js";
import { SourcePane } from "./sourcepane.js";
import { leadsTo, toSubject } from "./state.js";

/** How many lines are shown around a record's own. */
const nearLines = 30;

/** The card lists no more of a record's nested ones than this. */
const mostNested = 1000;

/**
 * Shows a record with its source, and with the function that holds one of its copies.
 * @param {Backend} backend
 * @param {RecordDetail} detail
 * @param {number} index which of the copies
 * @returns {Promise<View>}
 */
export async function recordView(backend, detail, index) {
  const { row, copies } = detail;
  const copy = copies.at(index) ?? copies.at(0);
  const listing = await readListing(backend, copy?.function);
  const lit = listing && copy ? indicesIn(listing.spansOf(copy.ranges)) : [];
  const count = listing?.code.instructions.length ?? 0;
  const code = listing && new CodePane(listing, [[0, count]], row.location);
  // A remark about a whole function may have no line of its own.
  const home = row.location ?? lit.slice(0, 1).flatMap((i) => listing?.linesOf(i).at(-1) ?? [])[0];
  const source = await new SourcePane(backend, {
    wanted: known([home]),
    context: nearLines,
    heat: listing?.heatOf(indicesIn([[0, count]]), []) ?? new Map(),
    inlays: [{ ...row, notes: [] }],
  }).add();
  const panes = linkPanes(source, code);
  const card = recordCard(backend, detail, copy, lit.length);
  return {
    elements: [findingsBox([card, copy?.function && !code && h("p", "notice", seeServe)]), panes.element],
    choose: panes.choose,
    start: async () => {
      const line = await source.row(home);
      source.mark("lit", row.location);
      reveal(line, line?.nextElementSibling);
      code?.show("lit", lit);
    },
  };
}

const missingCode = new Map([
  ["deleted", "Its code was deleted."],
  ["transformed", "Its code was transformed, and nothing is left of it."],
]);

/**
 * @param {Backend} backend
 * @param {RecordDetail} detail
 * @param {RecordCopy | undefined} copy
 * @param {number} lit how many instructions it has
 */
function recordCard(backend, { row, copies, ancestors }, copy, lit) {
  const offered = copies.map((each, i) => ({
    value: String(i),
    label: [
      inlining(each.inlined_at, each.function?.display ?? ""),
      ...copyFacts(each),
      each.superseded && "overturned",
      each.rank ? `hotspot ${each.rank}` : !each.function && "no code",
    ]
      .filter(Boolean)
      .join(" · "),
    address: each.ranges[0]?.[0],
  }));
  const sites = copy?.inlined_at ?? row.inlined_at;
  const host = copy?.function?.display ?? row.function;
  const at = lineKey(row.location);
  const toHotspot = toSubject("", { rank: String(copy?.rank), at });
  const toFile = toSubject("files", { path: row.location?.file, at });
  const facts = copy ? copyFacts(copy) : [];
  const outer = ancestors.flatMap((each, i) => [
    i ? " › " : "Under ",
    leadsTo(h("a", "", each.message), toRecord(each.number)),
  ]);
  return h(
    "article",
    `finding ${tone(row.outcome)}`,
    outer.length && h("p", "ancestors faint", outer),
    h(
      "header",
      "headline",
      h("p", "", h("strong", "verbatim", withCode(row.message))),
      h("span", "aside", kindLink(row.kind)),
    ),
    h(
      "p",
      "faint",
      `${row.outcome}${row.pass && `, from ${row.pass}`}`,
      row.location && [", at ", jump(row.location)],
      known(sites).length ? inlinedAt(sites, host) : host && ` in ${host}`,
      ". ",
      (copy?.superseded ?? row.superseded) && "A later verdict overturned it. ",
      lit &&
        `${counted(lit, "instruction")} ${lit === 1 ? "is" : "are"} lit${facts.length ? ` (${facts.join(", ")})` : ""}. `,
      copy && !copy.function && `${missingCode.get(copy.fate) ?? "Its code is gone, or was not found."} `,
      copy?.rank && [leadsTo(h("a", "lead", `hotspot ${copy.rank}`), toHotspot), " "],
      row.location && leadsTo(h("a", "lead", "whole file"), toFile),
    ),
    copies.length > 1 && copySelector(offered, String(copy && copies.indexOf(copy)), (value) => ({ copy: value })),
    row.children && lazyFold(`${thousands(row.children)} nested`, async () => rowList(await nestedRows(backend, row))),
  );
}

/**
 * @param {Backend} backend
 * @param {Row} parent
 */
async function nestedRows(backend, { number, children }) {
  /** @type {Row[]} */
  const rows = [];
  for (let total = children; rows.length < Math.min(total, mostNested); ) {
    const page = await backend.children(number, rows.length);
    rows.push(...page.rows);
    total = page.total;
  }
  return { rows, total: children };
}
