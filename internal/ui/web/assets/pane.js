/** @import { Rows } from "./rows.js" */
import { fill, flash, h, openPart, reveal } from "./dom.js";
import { thousands } from "./format.js";

/** How far outside a pane its rows are made ahead, in pixels. */
const lookAhead = 800;

/**
 * Wraps a scrolling element, with a button at each edge that tells what lies beyond it.
 * @param {HTMLElement} scroller
 * @param {() => [above: string, below: string]} beyond labels, which are empty if there is nothing
 * @param {(direction: number) => void} move
 */
export function hintFrame(scroller, beyond, move) {
  const buttons = [-1, 1].map((direction) => {
    const className = direction < 0 ? "hint above" : "hint below";
    const button = h("button", { type: "button", className, tabIndex: -1, hidden: true });
    button.addEventListener("click", () => move(direction));
    return button;
  });
  const refresh = () => {
    if (!scroller.isConnected) return;
    beyond().forEach((label, i) => {
      fill(buttons[i], `${i ? "↓" : "↑"} ${label}`).hidden = !label;
    });
  };
  scroller.addEventListener("scroll", refresh);
  const observer = new ResizeObserver(() => requestAnimationFrame(refresh));
  for (const element of [scroller, ...scroller.children]) observer.observe(element);
  return { element: h("div", "frame", scroller, buttons), refresh };
}

/**
 * Returns how many items at the start of a list pass a test, which no later one does.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
export function leading(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A scrolling view of listings, which the keyboard can walk, and which points to lit rows out of sight. */
export class Pane {
  /** @type {Rows[]} */
  #listings = [];
  #content = h("div", "");

  /**
   * @param {string} className
   * @param {string} label
   */
  constructor(className, label) {
    this.scroller = h("div", { className: `scroll pane ${className}`, tabIndex: 0, ariaLabel: label }, this.#content);
    const frame = hintFrame(
      this.scroller,
      () => this.#settle(),
      (direction) => this.#goBeyond(direction),
    );
    this.element = frame.element;
    this.refresh = frame.refresh;
    this.scroller.addEventListener("keydown", (event) => this.#onKey(event));
    this.scroller.addEventListener("search", () => {
      for (const rows of this.#listings) rows.fillBlanks(() => true);
    });
  }

  /**
   * @param {HTMLElement} section
   * @param {Rows} [rows] the listing in it
   */
  add(section, rows) {
    this.#content.querySelector(".empty")?.remove();
    this.#content.append(section);
    if (rows) this.#listings.push(rows);
  }

  /** Sorts the chosen rows, or else the lit ones, by where they are. */
  #lit() {
    /** @param {string} name */
    const marked = (name) => this.#listings.flatMap((rows) => rows.marked(name).map((i) => ({ rows, i })));
    const chosen = marked("chosen");
    const all = chosen.length ? chosen : marked("lit");
    const view = openPart(this.scroller);
    const above = leading(all, ({ rows, i }) => rows.standIn(i).getBoundingClientRect().top < view.top - 1);
    const upToEnd = leading(all, ({ rows, i }) => rows.standIn(i).getBoundingClientRect().bottom <= view.bottom + 1);
    return { above: all.slice(0, above), inView: upToEnd > above, below: all.slice(Math.max(above, upToEnd)) };
  }

  /** Reports whether one of the chosen rows, or else of the lit ones, can be seen. */
  showsLit() {
    return this.#lit().inView;
  }

  /**
   * Makes the rows that are about to be seen, and tells of the lit ones that are not.
   * @returns {[string, string]}
   */
  #settle() {
    const view = openPart(this.scroller);
    for (const rows of this.#listings) {
      rows.fillBlanks(({ element }) => {
        const box = element.getBoundingClientRect();
        return box.bottom > view.top - lookAhead && box.top < view.bottom + lookAhead;
      });
    }
    const { above, below } = this.#lit();
    /** @param {number} count */
    const label = (count) => (count ? `${thousands(count)} lit` : "");
    return [label(above.length), label(below.length)];
  }

  /** @param {number} direction */
  #goBeyond(direction) {
    const { above, below } = this.#lit();
    const next = direction < 0 ? above.at(-1) : below[0];
    const row = next?.rows.row(next.i);
    reveal(row);
    flash(row);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { target, key } = event;
    if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "ArrowDown" || key === "ArrowUp") this.#step(target, key === "ArrowDown" ? 1 : -1);
    else if (key === "Enter" && target.matches(".row")) target.click();
    else if (key === " " && target.matches(".row")) target.querySelector("button")?.click();
    else return;
    event.preventDefault();
  }

  /**
   * Moves the focus to the next row. From outside the rows in view, it goes to the chosen one or the first.
   * @param {HTMLElement} from
   * @param {number} step
   */
  #step(from, step) {
    const view = openPart(this.scroller);
    const stops = /** @type {HTMLElement[]} */ ([...this.scroller.querySelectorAll(".row, .fold")]);
    const first = leading(stops, (stop) => stop.getBoundingClientRect().top < view.top - 1);
    const end = leading(stops, (stop) => stop.getBoundingClientRect().top < view.bottom);
    const inView = stops.slice(first, end);
    const next = inView.includes(from)
      ? stops[stops.indexOf(from) + step]
      : (inView.find((stop) => stop.matches(".chosen, .lit")) ?? inView[0]);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  }
}
