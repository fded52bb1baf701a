import { h } from "./dom.js";
import { counted } from "./format.js";

/** @typedef {[first: number, end: number]} Span */
/** @typedef {{first: number, end: number, element: HTMLElement, folded: boolean}} Gap */

/** A longer run of rows is made piece by piece, as it nears the window. */
const rowsInPiece = 200;

/** How many rows one click on a fold shows, at each of its ends. */
const unfoldStep = 60;

/** A long listing. Each row is made, folded away, or stood in for by a blank of its height. */
export class Rows {
  element = h("div", "rows");
  /** @type {Map<number, HTMLElement>} */
  made = new Map();
  /** @type {Set<Gap>} */
  #gaps = new Set();
  /** @type {Map<string, Set<number>>} */
  #marks = new Map();
  #listing;

  /**
   * @param {object} listing
   * @param {number} listing.count
   * @param {string} listing.noun
   * @param {(i: number) => HTMLElement[]} listing.make returns an element of the class "row", among others
   * @param {Span[]} shown
   */
  constructor(listing, shown) {
    this.#listing = listing;
    let next = 0;
    for (const [first, end] of joinSpans(shown)) {
      this.element.append(...this.#fold(next, first), ...this.#show(first, end));
      next = end;
    }
    this.element.append(...this.#fold(next, listing.count));
  }

  /** @param {Gap} gap */
  #addGap(gap) {
    this.#gaps.add(gap);
    return gap.element;
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #fold(first, end) {
    if (end <= first) return [];
    const { count, noun } = this.#listing;
    const label = h("span", "", `⋯ ${counted(end - first, noun)}`);
    const element = h("button", { type: "button", className: "fold", tabIndex: -1 }, label);
    element.addEventListener("click", () => {
      const pane = document.activeElement === element && element.closest(".pane");
      if (first > 0 || end === count) this.unfold(first, Math.min(end, first + unfoldStep));
      if (end < count) this.unfold(Math.max(first, end - unfoldStep), end);
      if (pane) this.row(first > 0 || end === count ? first : end - 1).focus();
    });
    return [this.#addGap({ first, end, element, folded: true })];
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #show(first, end) {
    if (end - first <= rowsInPiece) return Array.from({ length: end - first }, (_, i) => this.#make(first + i)).flat();
    return Array.from({ length: Math.ceil((end - first) / rowsInPiece) }, (_, i) => {
      const start = first + i * rowsInPiece;
      const gap = { first: start, end: Math.min(end, start + rowsInPiece), element: h("div", "blank"), folded: false };
      gap.element.style.setProperty("--rows", String(gap.end - start));
      return this.#addGap(gap);
    });
  }

  /** @param {number} i */
  #make(i) {
    const elements = this.#listing.make(i);
    const row = elements.find((element) => element.classList.contains("row")) ?? elements[0];
    row.tabIndex = -1;
    for (const [name, indices] of this.#marks) row.classList.toggle(name, indices.has(i));
    this.made.set(i, row);
    return elements;
  }

  /**
   * Takes rows out of their folds.
   * @param {number} first
   * @param {number} end
   */
  unfold(first, end) {
    for (const gap of [...this.#gaps].filter((each) => each.folded && each.first < end && first < each.end)) {
      const [from, to] = [Math.max(first, gap.first), Math.min(end, gap.end)];
      this.#gaps.delete(gap);
      gap.element.replaceWith(...this.#fold(gap.first, from), ...this.#show(from, to), ...this.#fold(to, gap.end));
      this.element.style.removeProperty("--dedent");
    }
  }

  /**
   * Makes the rows of the blanks that a test picks.
   * @param {(gap: Gap) => boolean} wanted
   */
  fillBlanks(wanted) {
    for (const gap of [...this.#gaps].filter((each) => !each.folded && wanted(each))) {
      this.#gaps.delete(gap);
      gap.element.replaceWith(...this.#show(gap.first, gap.end));
    }
  }

  /**
   * Returns a row, which is made if need be, with its neighbours so that it stays where it is.
   * @param {number} i
   */
  row(i) {
    this.unfold(i, i + 1);
    this.fillBlanks((gap) => gap.first <= i + unfoldStep && i - unfoldStep < gap.end);
    return /** @type {HTMLElement} */ (this.made.get(i));
  }

  /**
   * Returns a row, or what stands for it.
   * @param {number} i
   */
  standIn(i) {
    return this.made.get(i) ?? [...this.#gaps].find((gap) => gap.first <= i && i < gap.end)?.element ?? this.element;
  }

  /**
   * Gives a class to these rows alone, now and when they are made.
   * @param {string} name
   * @param {number[]} indices in order
   */
  mark(name, indices) {
    for (const i of this.#marks.get(name) ?? []) this.made.get(i)?.classList.remove(name);
    for (const i of indices) this.made.get(i)?.classList.add(name);
    this.#marks.set(name, new Set(indices));
  }

  /** @param {string} name */
  marked(name) {
    return [...(this.#marks.get(name) ?? [])];
  }
}

/**
 * Sorts spans, and joins those that touch.
 * @param {Span[]} spans
 */
export function joinSpans(spans) {
  /** @type {Span[]} */
  const joined = [];
  for (const [first, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && first <= last[1]) last[1] = Math.max(last[1], end);
    else if (first < end) joined.push([first, end]);
  }
  return joined;
}
