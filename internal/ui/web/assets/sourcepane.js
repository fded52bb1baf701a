/** @import { Backend, Finding, Location, Remark, Source } from "./types" */
import { h, sized } from "./dom.js";
import { baseName, counted, lineKey, percent, tone } from "./format.js";
import { commentStates, highlightSource } from "./highlight.js";
import { mark, remarkBadge, withCode } from "./parts.js";

/**
 * @typedef {object} Markup What goes on the lines. The maps' keys are line keys.
 * @property {Location[]} wanted the lines to show, the most important first
 * @property {Map<string, number>} heat for each line that has code, its part of the samples
 * @property {Map<string, Remark[]>} remarks
 * @property {Pick<Finding, "outcome" | "message" | "location" | "notes">[]} findings
 * @property {number} context how many lines to show around each wanted one
 */

/** How many lines one click on a fold shows. */
const unfoldStep = 60;

/** @type {Map<string, Source & {inComment: boolean[]}>} */
const sourceCache = new Map();

/**
 * @param {Backend} backend
 * @param {string} file
 */
async function readSource(backend, file) {
  let source = sourceCache.get(file);
  if (!source) {
    const read = await backend.source(file);
    source = { ...read, inComment: commentStates(read.lines) };
    sourceCache.set(file, source);
  }
  return source;
}

/**
 * Shows the wanted lines file by file, with the rest folded away.
 * @param {Backend} backend
 * @param {Markup} markup
 */
export async function sourcePane(backend, markup) {
  const files = Map.groupBy(markup.wanted, (location) => location.file);
  const sections = await Promise.all(
    [...files].map(async ([file, wanted]) => fileSection(file, await readSource(backend, file), wanted, markup)),
  );
  const pane = h("div", { className: "scroll pane source", tabIndex: 0, ariaLabel: "Source" }, sections);
  if (!sections.length) pane.append(h("p", "empty", "The compiler gave no source location for this."));
  return pane;
}

/**
 * @param {string} file
 * @param {Source & {inComment: boolean[]}} source
 * @param {Location[]} wanted
 * @param {Markup} markup
 */
function fileSection(file, source, wanted, markup) {
  const inlays = inlaysByLine(markup.findings);
  const hottest = Math.max(0, ...markup.heat.values());

  /** @param {number} line */
  const rows = (line) => {
    const key = lineKey({ file, line });
    const heat = markup.heat.get(key);
    const row = h("div", heat === undefined ? "row" : "row has-code");
    row.dataset.line = key;
    row.append(
      sized(h("span", "heat", heat && percent(heat)), heat ? heat / hottest : 0),
      h("span", "gutter", String(line)),
      remarkBadge(row, markup.remarks.get(key) ?? []),
      h("code", "", highlightSource(source.lines[line - 1] ?? "", source.inComment[line - 1])),
    );
    return [row, ...(inlays.get(key) ?? [])];
  };

  /**
   * Stands for the lines from first to last, and unfolds those next to what is shown.
   * @param {number} first
   * @param {number} last
   * @returns {HTMLElement[]}
   */
  const fold = (first, last) => {
    last = Math.min(last, source.lines.length);
    if (last < first) return [];
    const button = h("button", { type: "button", className: "fold" }, `⋯ ${counted(last - first + 1, "line")}`);
    button.addEventListener("click", () => {
      const head = first === 1 ? 0 : Math.min(last, first + unfoldStep - 1);
      const tail = last === source.lines.length ? last + 1 : Math.max(head + 1, last - unfoldStep + 1);
      button.closest("section")?.style.removeProperty("--dedent");
      button.replaceWith(...span(first, head), ...fold(head + 1, tail - 1), ...span(tail, last));
    });
    return [button];
  };

  /**
   * @param {number} first
   * @param {number} last
   */
  const span = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => rows(first + i)).flat();

  const body = [];
  let next = 1;
  let dedent = Infinity;
  for (const line of [...new Set(wanted.map((location) => location.line))].sort((a, b) => a - b)) {
    const context = line <= source.lines.length ? markup.context : 0;
    const first = Math.max(next, line - context);
    const last = context ? Math.min(source.lines.length, line + context) : line;
    body.push(...fold(next, first - 1), ...span(first, last));
    dedent = Math.min(dedent, ...source.lines.slice(first - 1, last).map(indentOf));
    next = last + 1;
  }
  const section = h(
    "section",
    "",
    h("h3", { title: file }, baseName(file), h("span", "faint", file.slice(0, -baseName(file).length))),
    source.problem && h("p", "notice", source.problem),
    body,
    fold(next, source.lines.length),
  );
  if (Number.isFinite(dedent)) section.style.setProperty("--dedent", String(dedent));
  return section;
}

/**
 * Returns the columns before a line's text, of which a blank line has no end.
 * @param {string} line
 */
function indentOf(line) {
  const end = line.search(/[^ \t]/);
  return end < 0 ? Infinity : [...line.slice(0, end)].reduce((n, c) => (c === " " ? n + 1 : n + 4 - (n % 4)), 0);
}

/**
 * Puts each finding, and each of its notes, under its line.
 * @param {Markup["findings"]} findings
 */
function inlaysByLine(findings) {
  /** @type {Map<string, HTMLElement[]>} */
  const inlays = new Map();
  /**
   * @param {Location | undefined} location
   * @param {HTMLElement} inlay
   */
  const add = (location, inlay) => inlays.set(lineKey(location), [...(inlays.get(lineKey(location)) ?? []), inlay]);
  for (const { outcome, message, location, notes } of findings) {
    add(location, h("p", `inlay ${tone(outcome)}`, mark(outcome), h("span", "", withCode(message))));
    for (const note of notes)
      add(note.location, h("p", "inlay silent", h("b", "", "note"), h("span", "", withCode(note.message))));
  }
  return inlays;
}
