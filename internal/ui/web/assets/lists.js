/** @import { Backend, FileRow, Hotspot, Overview, Page, Row, State } from "./types" */
import { h, sized } from "./dom.js";
import { narrows } from "./filter.js";
import { baseName, counted, inlining, known, percent, place, thousands } from "./format.js";
import { boundChip, mark, withCode } from "./parts.js";
import { go, leadsTo, noChoice, noFilter, readState } from "./state.js";

/** For each tab, the part of the state that names what its detail shows. */
export const subjectKeys = new Map(
  /** @type {const} */ ([
    ["", "rank"],
    ["remarks", "record"],
    ["files", "path"],
    ["stacks", "zoom"],
  ]),
);

/**
 * Returns the change that starts a tab's list anew.
 * @param {string} view
 * @returns {Partial<State>}
 */
export function restart(view) {
  if (view === "stacks") return {};
  return { skip: "", ...noChoice, [subjectKeys.get(/** @type {""} */ (view)) ?? "rank"]: "", copy: "" };
}

/**
 * Returns the figure by which a hotspot was ranked.
 * @param {Hotspot} hotspot
 * @param {Overview} overview
 */
export function weightOf(hotspot, overview) {
  if (overview.ranked_by === "samples") return percent(hotspot.share);
  if (hotspot.count) return `${thousands(hotspot.count)}×`;
  if (hotspot.score) return `score ${thousands(hotspot.score)}`;
  return [hotspot.foreign && "library", hotspot.loop_depth && `depth ${hotspot.loop_depth}`].filter(Boolean).join(", ");
}

/**
 * @param {HTMLAnchorElement} link
 * @param {string | number} key
 * @param {Partial<State>} change
 */
function listItem(link, key, change) {
  link.dataset.key = String(key);
  link.tabIndex = -1;
  return leadsTo(link, { ...noChoice, ...change });
}

/**
 * @param {Page<Hotspot>} page
 * @param {State} state
 * @param {Overview} overview
 */
export function hotspotList(page, state, overview) {
  const hottest = overview.tiles[0]?.share;
  const items = page.rows.map((hotspot) => {
    const { rank, frame, display, inlined_at: sites } = hotspot;
    const [first] = hotspot.findings;
    const inlined = inlining(sites, display);
    const link = h(
      "a",
      "item hotspot",
      h("span", "rank", String(rank)),
      h("span", { className: "name", title: frame }, frame),
      h("span", "weight", weightOf(hotspot, overview)),
      h("span", "where", place(hotspot.location), " ", boundChip(hotspot.bound, hotspot.bound)),
      hottest && sized(h("span", "meter"), hotspot.share / hottest),
      known(sites).length && h("span", { className: "where wide", title: inlined }, inlined),
      first && h("span", "gist", mark(first.outcome), h("span", "", withCode(first.message))),
    );
    return listItem(link, rank, { rank: String(rank) });
  });
  return paged(items, page.total, "hotspot", state, overview);
}

/**
 * @param {Page<FileRow>} page
 * @param {State} state
 * @param {Overview} overview
 */
export function fileList(page, state, overview) {
  const items = page.rows.map(({ path, samples, remarks }) => {
    const link = h(
      "a",
      { className: "item source-file", title: path },
      h("span", "name", baseName(path)),
      h("span", "weight", samples && percent(samples / overview.samples.total)),
      h("span", "where", path.slice(0, -baseName(path).length)),
      h("span", "where count", counted(remarks, "remark")),
    );
    return listItem(link, path, { path });
  });
  const order = overview.ranked_by === "samples" ? "hottest first" : "most remarks first";
  return paged(items, page.total, "file", state, overview, order);
}

/** The list of records. Without a filter, nested ones fold under their parents. */
export class RecordList {
  /** @type {Map<number, {fold: HTMLDetailsElement, showUntil: (number: number) => Promise<void>}>} */
  #parents = new Map();
  #backend;
  #isFlat;

  /**
   * @param {Page<Row>} page
   * @param {State} state
   * @param {Overview} overview
   * @param {Backend} backend
   */
  constructor(page, state, overview, backend) {
    this.#backend = backend;
    this.#isFlat = narrows(state);
    const items = page.rows.map((row) => this.#item(row));
    const noun = !this.#isFlat && page.total < overview.records ? "outer remark" : "remark";
    const order = overview.ranked_by === "remarks" || !page.rows[0]?.rank ? "as they came" : "by hotspot";
    this.elements = paged(items, page.total, noun, state, overview, order);
  }

  /**
   * Opens the folds that the state names, and those around a record.
   * @param {State} state
   * @param {Row[]} path the record after its ancestors
   */
  async open(state, path) {
    const numbers = state.open.split(",").map(Number);
    for (const number of numbers.sort((a, b) => a - b)) await this.#parents.get(number)?.showUntil(0);
    for (const row of path) await this.#parents.get(row.parent)?.showUntil(row.number);
  }

  /**
   * @param {Row} row
   * @returns {HTMLElement}
   */
  #item(row) {
    const { number, inlined_at: sites, host } = row;
    const inlined = known(sites).length ? inlining(sites, host) : "";
    const where = [row.pass, place(row.location), row.function, !inlined && host !== row.function && host];
    const copies = row.copies > 1 ? `${thousands(row.copies)} copies` : "";
    const link = h(
      "a",
      "item record",
      this.#isFlat && row.within && h("span", "where", `under ${row.within}`),
      h(
        "span",
        "gist",
        mark(row.outcome),
        h("span", row.superseded ? "superseded" : "", withCode(row.message || row.kind)),
      ),
      h("span", "where", [...where, copies].filter(Boolean).join(" · ")),
      inlined && h("span", { className: "where", title: inlined }, inlined),
    );
    listItem(link, number, { record: String(number), copy: "" });
    return row.children && !this.#isFlat ? h("div", "", link, this.#fold(row)) : link;
  }

  /** @param {Row} row */
  #fold({ number, children }) {
    const fold = h("details", "nested", h("summary", { tabIndex: -1 }, `${thousands(children)} nested`));
    const more = h("button", { type: "button", className: "more" });
    let [shown, last, total] = [0, 0, children];
    let loading = Promise.resolve();
    /** @param {() => boolean} wanted */
    const loadWhile = (wanted) => {
      loading = loading.then(async () => {
        while (shown < total && wanted()) {
          const page = await this.#backend.children(number, shown);
          [shown, last, total] = [shown + page.rows.length, page.rows.at(-1)?.number ?? last, page.total];
          fold.append(...page.rows.map((child) => this.#item(child)), more);
          Object.assign(more, { textContent: `${thousands(total - shown)} more`, hidden: shown >= total });
        }
      });
      return loading;
    };
    more.addEventListener("click", () => {
      const before = shown;
      loadWhile(() => shown === before);
    });
    fold.addEventListener("toggle", () => {
      const open = new Set(readState().open.split(",").filter(Boolean));
      if (fold.open) open.add(String(number));
      else open.delete(String(number));
      go({ open: [...open].join() }, true);
      if (fold.open) loadWhile(() => !shown);
    });
    /** @param {number} child */
    const showUntil = (child) => {
      fold.open = true;
      return loadWhile(() => !shown || last < child);
    };
    this.#parents.set(number, { fold, showUntil });
    return fold;
  }
}

/**
 * @param {HTMLElement[]} items
 * @param {number} total
 * @param {string} noun
 * @param {State} state
 * @param {Overview} overview
 */
function paged(items, total, noun, state, { page_size }, order = "") {
  const skip = Number(state.skip);
  if (!items.length) {
    const reset = leadsTo(h("a", "", "Show all"), noFilter);
    const why = narrows(state) ? `No ${noun} matches the filters. ` : `There are no ${noun}s here. `;
    return [h("p", "empty", why, (narrows(state) || skip) && reset)];
  }
  /**
   * @param {string} id
   * @param {string} label
   * @param {number} to
   */
  const turn = (id, label, to) =>
    leadsTo(h("a", { id }, label), { ...restart(state.view), skip: to > 0 ? String(to) : "" });
  const range = total > items.length ? `${thousands(skip + 1)}–${thousands(skip + items.length)} of ` : "";
  return [
    h("div", { className: "scroll", tabIndex: -1 }, items),
    h(
      "footer",
      "",
      h("span", { id: "total" }, range + counted(total, noun), order && `, ${order}`),
      skip && turn("previous", "‹ Previous", skip - page_size),
      skip + items.length < total && turn("next", "Next ›", skip + page_size),
    ),
  ];
}
