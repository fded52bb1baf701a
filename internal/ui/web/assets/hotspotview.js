/** @import { Backend, Detail, Filter, Finding, Hotspot, Overview } from "./types" */
/** @import { Listing } from "./listing.js" */
/** @import { View } from "./panes.js" */
import { seeServe } from "./archive.js";
import { CodePane, roleClass, roleName } from "./codepane.js";
import { h, reveal, sized } from "./dom.js";
import { failures, findingCandidate } from "./filter.js";
import { counted, inlining, known, lineKey, parseLineKey, percent } from "./format.js";
import { indicesIn, readListing } from "./listing.js";
import { weightOf } from "./lists.js";
import { linkPanes } from "./panes.js";
import { boundChip, copySelector, findingCard, findingsBox, inlinedAt, jump } from "./parts.js";
import { remarkList, remarkOfRow, remarksOfCopies } from "./remarks.js";
import { SourcePane } from "./sourcepane.js";

/** In a window of this height the first finding shows more, and the second is open too. */
const tallWindow = 860;

/**
 * Sorts findings into those that are shown at once, led by what the filter selects, and the rest.
 * @param {Hotspot} hotspot
 * @param {Filter} filter
 */
function leadingFindings(hotspot, filter) {
  const test = failures(filter);
  const selected = hotspot.findings.filter((finding) => !test(findingCandidate(hotspot, finding)).length);
  const all = [...new Set([...selected, ...hotspot.findings])];
  const isPicked = (/** @type {Finding} */ f) => selected.length < all.length && selected.includes(f);
  const lead = all.filter((finding, i) => i === 0 || (i < 3 && (!finding.minor || isPicked(finding))));
  return { lead, others: all.filter((finding) => !lead.includes(finding)) };
}

/**
 * Returns the part of a function's annotation that is a hotspot's.
 * @param {Listing} listing
 * @param {Hotspot} hotspot
 */
function ownPart(listing, hotspot) {
  const spans = listing.spansOf(hotspot.ranges);
  const indices = indicesIn(spans);
  const outer = known(hotspot.inlined_at);
  const { remarks: all } = listing.code;
  const ofFunction = !hotspot.loop && !outer.length ? all.filter((remark) => remark.subject === "function") : [];
  return {
    indices,
    lines: indices.flatMap((i) => listing.linesOf(i, outer).toReversed()),
    heat: listing.heatOf(indices, outer),
    remarks: remarksOfCopies([...ofFunction, ...indices.flatMap((i) => listing.remarksAt(i))], all),
    code: new CodePane(listing, spans, hotspot.location),
  };
}

/**
 * @param {Backend} backend
 * @param {Detail} detail
 * @param {Overview} overview
 * @param {Filter} filter
 * @returns {Promise<View>}
 */
export async function hotspotView(backend, detail, overview, filter) {
  const { hotspot } = detail;
  const { lead, others } = leadingFindings(hotspot, filter);
  const listing = await readListing(backend, detail.function);
  const own = listing && ownPart(listing, hotspot);
  const remarks = own?.remarks ?? detail.untied.map(remarkOfRow);
  const heat = own?.heat ?? new Map();
  const inlays = lead.slice(0, 2);
  const source = await new SourcePane(backend, {
    wanted: known([
      hotspot.location,
      ...inlays.flatMap((finding) => [finding.location, ...finding.notes.map((note) => note.location)]),
      ...(own?.lines ?? []),
      ...remarks.map((remark) => remark.location),
    ]),
    context: 4,
    heat,
    inlays,
    own: Map.groupBy(remarks, (remark) => lineKey(remark.location)),
  }).add();
  const unplaced = remarks.filter((remark) => !remark.location);
  const tall = innerHeight >= tallWindow;
  const more = others.map((finding) => findingCard(finding, false, true));
  const findings = findingsBox([
    ...lead.map((finding, i) => findingCard(finding, i === 0 || (i === 1 && tall), i === 0 && tall)),
    !lead.length && h("p", "notice", "No cause found: the compiler declined nothing here that whyopt can name."),
    h(
      "div",
      "extras",
      others.length && h("details", "more-findings", h("summary", "", counted(others.length, "more finding")), more),
      callPath(hotspot),
      unplaced.length &&
        h(
          "details",
          "",
          h("summary", "", `${counted(unplaced.length, "remark")} without a line`),
          remarkList(unplaced),
        ),
    ),
    ...[...detail.notices, ...(detail.function && !own ? [seeServe] : [])].map((notice) => h("p", "notice", notice)),
  ]);
  const panes = linkPanes(source, own?.code);
  return {
    elements: [hotspotHeader(detail, overview), findings, panes.element],
    partial: detail.partial,
    choose: panes.choose,
    start: async () => {
      const subject = await source.row(hotspot.location);
      source.mark("subject", hotspot.location);
      reveal((await source.row(hottestLine(heat, hotspot))) ?? subject, subject);
      own?.code.revealHottest(own.indices);
    },
  };
}

/**
 * Returns the line of the hotspot's own file that has the most samples, if any has.
 * @param {Map<string, number>} heat
 * @param {Hotspot} hotspot
 */
function hottestLine(heat, hotspot) {
  const lines = [...heat].filter(([key, part]) => part && parseLineKey(key)?.file === hotspot.location?.file);
  return parseLineKey(lines.sort(([, a], [, b]) => b - a)[0]?.[0] ?? "");
}

/**
 * @param {Detail} detail
 * @param {Overview} overview
 */
function hotspotHeader({ hotspot, copies }, overview) {
  const { origin, user_line: own, library_samples: inLibraries } = hotspot;
  const weight = weightOf(hotspot, overview);
  const sampled = overview.ranked_by === "samples";
  const offered = copies.map(({ rank, share, inlined_at, display, address }) => ({
    value: String(rank),
    label: `${sampled ? `${percent(share)} · ` : ""}${inlining(inlined_at, display)}`,
    address,
  }));
  return h(
    "header",
    "",
    h(
      "div",
      "heading",
      h("h2", "", weight && h("span", "weight", weight), h("span", { title: hotspot.frame }, hotspot.frame)),
      boundChip(hotspot.bound),
      copies.length > 1 && copySelector(offered, String(hotspot.rank), (rank) => ({ rank })),
    ),
    h(
      "p",
      "faint",
      hotspot.loop ? "Loop" : "Code",
      hotspot.location && [" at ", jump(hotspot.location)],
      inlinedAt(hotspot.inlined_at, hotspot.display),
      origin && [`. The code is from ${origin.frame} at `, jump(origin.location)],
      own && [`. Your own line is in ${own.frame} at `, jump(own.location)],
      hotspot.dispatch && [". It is one handler of the dispatch at ", jump(hotspot.dispatch)],
      sampled && !hotspot.share && ". No sample fell in this copy",
      inLibraries && `. ${percent(inLibraries / (inLibraries + hotspot.samples))} of its time is in library calls`,
    ),
    roleBar(hotspot),
  );
}

/**
 * Shows the calls through which most of a hotspot's time came.
 * @param {Hotspot} hotspot
 */
function callPath({ path = [] }) {
  const calls = path.map(({ function: name, location, share }) =>
    h("p", "", h("span", "faint", `${percent(share)} `), name, " ", jump(location)),
  );
  return path.length && h("details", "call-path", h("summary", "", `called from ${path[0].function}`), calls);
}

/**
 * Shows how a loop's time is split between its machine loops.
 * @param {Hotspot} hotspot
 */
function roleBar({ parts = [], samples }) {
  if (!parts.length || !samples) return undefined;
  const pieces = parts.filter((part) => part.samples).map((part) => sized(h("span", roleClass(part.role)), part.share));
  const labels = parts
    .filter((part) => part.samples || part.role !== "setup")
    .map((part) => h("span", roleClass(part.role), `${roleName(part.role)} `, h("b", "", percent(part.share))));
  return h("div", "roles", h("div", "bar", pieces), h("p", "", labels));
}
