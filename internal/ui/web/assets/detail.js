/** @import { Backend, Detail, Hotspot, Location, Overview, RecordDetail } from "./types" */
import { nearLines } from "./archive.js";
import { codePane, roleClass, roleName } from "./codepane.js";
import { h, reveal, sized } from "./dom.js";
import { counted, lineKey, parseLineKey, percent, place, tone } from "./format.js";
import { weightOf } from "./lists.js";
import { findingCard, jump, kindLink, remarkList } from "./parts.js";
import { sourcePane } from "./sourcepane.js";
import { go, leadsTo } from "./state.js";

/**
 * @typedef {object} View
 * @property {HTMLElement[]} elements
 * @property {boolean} [partial]
 * @property {(at: string) => boolean} select marks and reveals a line, or reports that the view lacks it
 */

/**
 * @param {(Location | undefined)[]} locations
 * @returns {Location[]}
 */
function known(locations) {
  return locations.flatMap((location) => (location?.line ? [location] : []));
}

/**
 * @param {Backend} backend
 * @param {Detail} detail
 * @param {Overview} overview
 * @param {string} at a line to show beside the hotspot's own
 * @returns {Promise<View>}
 */
export async function hotspotView(backend, detail, overview, at) {
  const { hotspot, instructions, remarks } = detail;
  const lead = hotspot.findings.filter((finding, i) => i === 0 || (i < 2 && !finding.minor));
  const others = hotspot.findings.filter((finding) => !lead.includes(finding));

  /** @type {Map<string, number>} */
  const heat = new Map();
  for (const { lines, samples } of instructions) {
    for (const key of new Set(lines.map(lineKey))) {
      heat.set(key, (heat.get(key) ?? 0) + samples / (hotspot.samples + (hotspot.library_samples ?? 0) || 1));
    }
  }
  const source = await sourcePane(backend, {
    wanted: known([
      hotspot.location,
      ...lead.flatMap((finding) => [finding.location, ...finding.notes.map((note) => note.location)]),
      ...instructions.flatMap((instruction) => instruction.lines.toReversed()),
      ...remarks.map((remark) => remark.location),
      parseLineKey(at),
    ]),
    heat,
    remarks: Map.groupBy(remarks, (remark) => lineKey(remark.location)),
    findings: lead,
    context: 4,
  });
  const code = codePane(detail);
  const unplaced = remarks.filter((remark) => !remark.location);
  const findings = h(
    "div",
    "findings",
    lead.map(findingCard),
    !lead.length && h("p", "notice", "No cause found: the compiler declined nothing here that whyopt can name."),
    others.length &&
      h("details", "", h("summary", "", counted(others.length, "more finding")), others.map(findingCard)),
    unplaced.length &&
      h("details", "", h("summary", "", `${counted(unplaced.length, "remark")} without a line`), remarkList(unplaced)),
    detail.notices.map((notice) => h("p", "notice", notice)),
  );
  return {
    elements: [hotspotHeader(detail, overview), findings, h("div", "panes", source, instructions.length && code.pane)],
    partial: detail.partial,
    select: linkPanes(source, code, detail),
  };
}

/**
 * Ties lines and instructions together, for the pointer and for the chosen line.
 * @param {HTMLElement} source
 * @param {{pane: HTMLElement, rows: HTMLElement[]}} code
 * @param {Detail} detail
 * @returns {View["select"]}
 */
function linkPanes(source, code, { hotspot, instructions }) {
  const keys = instructions.map((instruction) => instruction.lines.map(lineKey));
  /**
   * @param {string} key
   * @param {string} name
   */
  const light = (key, name) => {
    for (const [i, row] of code.rows.entries()) row.classList.toggle(name, keys[i].includes(key));
    return markLine(source, key, name);
  };
  for (const pane of [source, code.pane]) {
    pane.addEventListener("pointerover", (event) => light(lineOfEvent(event), "near"));
    pane.addEventListener("pointerleave", () => light("", "near"));
    chooseOnClick(pane);
  }
  return (at) => {
    const line = light(at, "chosen");
    reveal(at ? line : markLine(source, lineKey(hotspot.location), "subject"));
    // Of the line's instructions, or else of all, the hottest is the one to see.
    const candidates = [...instructions.keys()].filter((i) => !at || keys[i].includes(at));
    const [hottest] = candidates.sort((a, b) => instructions[b].samples - instructions[a].samples);
    if (!code.pane.matches(":hover") || !at) reveal(code.rows[hottest]);
    return !at || Boolean(line);
  };
}

/** @param {Event} event */
function lineOfEvent({ target }) {
  const row = target instanceof Element && target.closest(".row");
  return (row instanceof HTMLElement && row.dataset.line) || "";
}

/** @param {HTMLElement} pane */
function chooseOnClick(pane) {
  pane.addEventListener("click", (event) => {
    if (lineOfEvent(event)) go({ at: lineOfEvent(event) }, true);
  });
}

/**
 * Gives a class to one line of the source pane alone, and returns that line.
 * @param {HTMLElement} source
 * @param {string} key
 * @param {string} name
 */
function markLine(source, key, name) {
  source.querySelector(`.${name}`)?.classList.remove(name);
  const line = source.querySelector(`.row[data-line="${CSS.escape(key)}"]`);
  line?.classList.add(name);
  return line;
}

/**
 * @param {Detail} detail
 * @param {Overview} overview
 */
function hotspotHeader({ hotspot, copies }, overview) {
  const { origin, user_line: own, library_samples: inLibraries } = hotspot;
  const chain = known(hotspot.inlined_at).flatMap((site, i) => [i ? " ‹ " : ", inlined at ", jump(site)]);
  const weight = weightOf(hotspot, overview);
  return h(
    "header",
    "",
    h(
      "div",
      "heading",
      h("h2", "", weight && h("span", "weight", weight), h("span", { title: hotspot.frame }, hotspot.frame)),
      copies.length > 1 && copySelector(hotspot, copies, overview),
    ),
    h(
      "p",
      "faint",
      hotspot.loop ? "Loop" : "Code",
      hotspot.location && [" at ", jump(hotspot.location)],
      chain,
      chain.length && ` in ${hotspot.display}`,
      origin && [`. The code is from ${origin.frame} at `, jump(origin.location)],
      own && [`. Your own line is in ${own.frame} at `, jump(own.location)],
      overview.ranked_by === "samples" && !hotspot.share && ". No sample fell in this copy",
      inLibraries && `. ${percent(inLibraries / (inLibraries + hotspot.samples))} of its time is in library calls`,
    ),
    roleBar(hotspot),
  );
}

/**
 * @param {Hotspot} hotspot
 * @param {Detail["copies"]} copies
 * @param {Overview} overview
 */
function copySelector(hotspot, copies, overview) {
  const options = copies.map((copy) => {
    const share = overview.ranked_by === "samples" ? `${percent(copy.share)} · ` : "";
    const sites = known(copy.inlined_at).map(place).join(" ‹ ") || "not inlined";
    return h(
      "option",
      { value: String(copy.rank), selected: copy.rank === hotspot.rank },
      `${share}${sites} in ${copy.display}`,
    );
  });
  const select = h("select", { id: "copy" }, options);
  select.addEventListener("change", () => go({ rank: select.value, at: "" }));
  return h("label", "faint", `${copies.length} copies `, select);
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

/**
 * @param {Backend} backend
 * @param {RecordDetail} detail
 * @param {string} at
 * @returns {Promise<View>}
 */
export async function recordView(backend, { row, nearby }, at) {
  const source = await sourcePane(backend, {
    wanted: known([row.location, parseLineKey(at)]),
    heat: new Map(),
    remarks: Map.groupBy(nearby.rows, (remark) => lineKey(remark.location)),
    findings: [{ ...row, notes: [] }],
    context: nearLines,
  });
  chooseOnClick(source);
  const hotspot = leadsTo(h("a", "", `hotspot ${row.rank}`), {
    view: "",
    rank: String(row.rank),
    at: lineKey(row.location),
    skip: "",
  });
  const card = h(
    "article",
    `finding ${tone(row.outcome)}`,
    h("header", "", h("p", "", h("strong", "verbatim", row.message)), kindLink(row.kind)),
    h(
      "p",
      "faint",
      `${row.outcome}${row.pass && `, from ${row.pass}`}`,
      row.function && `, in ${row.function}`,
      row.location && [" at ", jump(row.location)],
      row.rank && [", part of ", hotspot],
      row.superseded && ". A later verdict overturned it.",
    ),
    nearby.total > nearby.rows.length &&
      h("p", "notice", `Only ${nearby.rows.length} of the ${nearby.total} remarks near it are on their lines.`),
  );
  return {
    elements: [h("div", "findings", card), h("div", "panes", source)],
    select: (key) => {
      const line = markLine(source, key || lineKey(row.location), "chosen");
      reveal(line);
      return !key || Boolean(line);
    },
  };
}
