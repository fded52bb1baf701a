/** @import { Backend, Filter, LineSummary, Location, Note, Source } from "./types" */
/** @import { Remark } from "./remarks.js" */
/** @import { Span } from "./rows.js" */
import { h, lazyFold, sized } from "./dom.js";
import { baseName, lineKey, percent, thousands, tone } from "./format.js";
import { commentStates, highlightSource } from "./highlight.js";
import { Pane } from "./pane.js";
import { mark, withCode } from "./parts.js";
import { remarkBadge, remarkList, rowList, standingOutcomes } from "./remarks.js";
import { joinSpans, Rows } from "./rows.js";
import { noFilter } from "./state.js";

/**
 * @typedef {object} Inlay A finding or a remark, to go under its line.
 * @property {string} outcome
 * @property {string} message
 * @property {Location} [location]
 * @property {Note[]} notes
 * @property {HTMLElement} [link]
 */

/**
 * @typedef {object} Markup What goes on the lines. The maps' keys are line keys.
 * @property {Location[]} wanted the lines to show, the most important first
 * @property {number} context how many lines to show around each
 * @property {Map<string, number>} heat for each line that has code, its part of the samples
 * @property {Inlay[]} inlays
 * @property {Map<string, Remark[]>} [own] the subject's remarks, if they are to stand out from the others
 * @property {Filter} [filter] selects among the others
 */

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

/** Shows the wanted lines file by file, with the rest folded away. Any other line is added when asked for. */
export class SourcePane {
  pane = new Pane("source", "Source");
  /** @type {Map<string, SourceFile>} */
  #files = new Map();
  #backend;
  #markup;

  /**
   * @param {Backend} backend
   * @param {Markup} markup
   */
  constructor(backend, markup) {
    this.#backend = backend;
    this.#markup = markup;
    this.pane.add(h("p", "empty", "The compiler gave no source location for this."));
  }

  /** @param {Location[]} wanted */
  async add(wanted = this.#markup.wanted) {
    const files = [...Map.groupBy(wanted, (location) => location.file)].filter(([path]) => !this.#files.has(path));
    const sources = await Promise.all(files.map(([path]) => readSource(this.#backend, path)));
    files.forEach(([path, locations], i) => {
      const lines = locations.map((location) => location.line);
      const file = new SourceFile(this.#backend, { path, ...sources[i] }, lines, this.#markup);
      this.#files.set(path, file);
      this.pane.add(file.section, file.rows);
    });
    return this;
  }

  /**
   * Returns a line's row, which it adds if need be.
   * @param {Location | undefined} location
   */
  async row(location) {
    if (!location?.line) return undefined;
    await this.add([location]);
    return this.#files.get(location.file)?.row(location.line);
  }

  /**
   * Gives a class to one line alone.
   * @param {string} name
   * @param {Location | undefined} location
   */
  mark(name, location) {
    for (const [path, { rows }] of this.#files) rows.mark(name, path === location?.file ? [location.line - 1] : []);
  }
}

/** One file in a source pane. */
class SourceFile {
  /** @type {Map<number, LineSummary>} */
  #summaries = new Map();
  #backend;
  #source;
  #markup;
  #inlays;
  #hottest;

  /**
   * @param {Backend} backend
   * @param {Source & {path: string, inComment: boolean[]}} source
   * @param {number[]} wanted
   * @param {Markup} markup
   */
  constructor(backend, source, wanted, markup) {
    const { path, lines, problem } = source;
    this.#backend = backend;
    this.#source = source;
    this.#markup = markup;
    this.#inlays = inlaysByLine(markup.inlays);
    this.#hottest = [...markup.heat.values()].reduce((a, b) => Math.max(a, b), 0);
    // Where the text is not at hand, the lines still carry their heat and their remarks.
    const shown = joinSpans(wanted.map((line) => this.#around(line)));
    const count = Math.max(lines.length, shown.at(-1)?.[1] ?? 0);
    this.rows = new Rows({ count, noun: "line", make: (i) => this.#make(i + 1) }, shown);
    this.count = count;
    const dedent = shown.flatMap((span) => lines.slice(...span)).reduce((n, l) => Math.min(n, indentOf(l)), Infinity);
    if (Number.isFinite(dedent)) this.rows.element.style.setProperty("--dedent", String(dedent));

    const title = h("span", "", baseName(path), h("span", "faint", path.slice(0, -baseName(path).length)));
    this.section = h(
      "section",
      "",
      h("h3", { title: path }, title),
      problem && h("p", "notice", problem),
      this.rows.element,
    );
    // Counting reads every record, so the lines do not wait for it.
    backend.lines(path, markup.filter ?? noFilter).then((summaries) => this.#addBadges(summaries));
  }

  /**
   * @param {number} line
   * @returns {Span}
   */
  #around(line) {
    const { length } = this.#source.lines;
    const { context } = this.#markup;
    return line > length ? [line - 1, line] : [Math.max(0, line - 1 - context), Math.min(length, line + context)];
  }

  /** @param {number} line */
  row(line) {
    if (line > this.count) return undefined;
    if (!this.rows.made.has(line - 1)) this.rows.unfold(...this.#around(line));
    return this.rows.row(line - 1);
  }

  /** @param {number} line */
  #make(line) {
    const { path, lines, inComment } = this.#source;
    const key = lineKey({ file: path, line });
    const heat = this.#markup.heat.get(key);
    const row = h(
      "div",
      heat === undefined ? "row" : "row has-code",
      h(
        "span",
        "margin",
        sized(h("span", "heat", heat && percent(heat)), heat ? heat / this.#hottest : 0),
        h("span", "gutter", String(line)),
        this.#badge(line),
      ),
      h("code", "", highlightSource(lines[line - 1] ?? "", inComment[line - 1])),
    );
    row.dataset.line = key;
    return [row, ...(this.#inlays.get(key) ?? [])];
  }

  /** @param {LineSummary[]} summaries */
  #addBadges(summaries) {
    this.#summaries = new Map(summaries.map((summary) => [summary.line, summary]));
    for (const [i, row] of this.rows.made) {
      if (!row.querySelector(".badge")) row.querySelector(".margin")?.append(this.#badge(i + 1) ?? "");
    }
    this.section.dataset.counted = "true";
  }

  /** @param {number} line */
  #badge(line) {
    const { path } = this.#source;
    const own = this.#markup.own?.get(lineKey({ file: path, line }));
    const all = async () => rowList(await this.#backend.line(path, line, this.#markup.filter ?? noFilter));
    const count = () => this.#summaries.get(line)?.remarks ?? 0;
    if (own) {
      return remarkBadge(own.length, standingOutcomes(own), () => [
        remarkList(own),
        count() > own.length &&
          lazyFold(`All ${thousands(count())} on this line, with those of other code and the overturned`, all),
      ]);
    }
    if (!count()) return undefined;
    const badge = remarkBadge(count(), this.#summaries.get(line)?.outcomes ?? [], all);
    if (this.#markup.own) badge.classList.add("elsewhere");
    if (this.#markup.own) badge.title = "Show the remarks, which are about other code or were overturned";
    return badge;
  }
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
 * @param {Inlay[]} findings
 */
function inlaysByLine(findings) {
  /** @type {Map<string, HTMLElement[]>} */
  const inlays = new Map();
  /**
   * @param {Location | undefined} location
   * @param {HTMLElement} inlay
   */
  const add = (location, inlay) => inlays.set(lineKey(location), [...(inlays.get(lineKey(location)) ?? []), inlay]);
  for (const { outcome, message, location, notes, link } of findings) {
    const text = h("span", "", withCode(message), " ", link);
    add(location, h("p", `inlay ${tone(outcome)}`, mark(outcome), text));
    for (const note of notes)
      add(
        note.location,
        h(
          "p",
          { className: "inlay silent", title: note.message },
          h("b", "", "note"),
          h("span", "", withCode(note.message)),
        ),
      );
  }
  return inlays;
}
