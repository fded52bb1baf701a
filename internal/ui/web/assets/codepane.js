/** @import { Location } from "./types" */
/** @import { Listing } from "./listing.js" */
/** @import { Span } from "./rows.js" */
import { flash, h, reveal, sized } from "./dom.js";
import { counted, lineKey, percent, place } from "./format.js";
import { highlightInstruction } from "./highlight.js";
import { indicesIn } from "./listing.js";
import { Pane } from "./pane.js";
import { remarkBadge, remarkList, remarksOfCopies, standingOutcomes } from "./remarks.js";
import { joinSpans, Rows } from "./rows.js";

const roleNames = new Map([
  ["vector", "vector body"],
  ["remainder", "remainder"],
  ["fallback", "scalar fallback"],
  ["checks", "run-time checks"],
  ["scalar", "scalar loop"],
  ["setup", "setup"],
]);

/** @param {string} role */
export function roleName(role) {
  return roleNames.get(role) ?? role;
}

/** @param {string} role */
export function roleClass(role) {
  return `role-${roleNames.has(role) ? role : "setup"}`;
}

/** A function's instructions. Those that are not its subject's are folded away. */
export class CodePane {
  pane = new Pane("code", "Instructions");
  #home;
  #total;
  #hottest;
  #targets;
  #allHaveRoles;

  /**
   * @param {Listing} listing
   * @param {Span[]} spans the subject's instructions, of whose samples the heat is a part
   * @param {Location | undefined} home where the subject is written
   */
  constructor(listing, spans, home) {
    const { instructions, display, function: symbol } = listing.code;
    const own = indicesIn(spans);
    this.listing = listing;
    this.own = new Set(own);
    this.#home = home?.file;
    this.#total = listing.samplesOf(own);
    this.#hottest = instructions[listing.hottestOf(own)]?.samples || 1;
    this.#targets = new Set(instructions.map((instruction) => instruction.target));
    const title = h("span", "", counted(own.length, "instruction"), h("span", "faint", `in ${display}`));
    // A role's heading may stay in view only if each instruction has one.
    this.#allHaveRoles = own.every((i) => instructions[i].role);
    this.rows = new Rows({ count: instructions.length, noun: "instruction", make: (i) => this.#make(i) }, spans);
    this.rows.element.classList.toggle("by-role", this.#allHaveRoles);
    this.pane.add(h("section", "", h("h3", { title: symbol }, title), this.rows.element), this.rows);
  }

  /**
   * Of the lines that lead to an instruction, the innermost in the subject's own file says most.
   * @param {number} i
   */
  #lineOf(i) {
    const lines = i < 0 ? [] : this.listing.linesOf(i);
    return lines.find((line) => line.file === this.#home) ?? lines.at(0);
  }

  /** @param {number} i */
  #make(i) {
    const { instructions, remarks: all } = this.listing.code;
    const { address, samples, role, text, behaviour } = instructions[i];
    const isOwn = this.own.has(i);
    const continues = this.own.has(i - 1) === isOwn;
    const line = this.#lineOf(i);
    const moved = line && (!continues || lineKey(line) !== lineKey(this.#lineOf(i - 1)));
    const from = moved && (line.file === this.#home ? `:${line.line}` : place(line));
    const remarks = remarksOfCopies(this.listing.remarksAt(i), all);
    const heat = isOwn ? samples : 0;
    const row = h(
      "div",
      ["row has-code", role && roleClass(role), !isOwn && "foreign"].filter(Boolean).join(" "),
      h(
        "span",
        "margin",
        sized(h("span", "heat", heat && percent(heat / this.#total)), heat / this.#hottest),
        h("span", this.#targets.has(address) ? "gutter target" : "gutter", address.slice(2)),
        remarks.length && remarkBadge(remarks.length, standingOutcomes(remarks), () => [remarkList(remarks)]),
      ),
      h("code", { title: text }, highlightInstruction(text), this.#follower(i)),
      h("span", { className: "from", title: this.listing.linesOf(i).map(place).join(" ‹ ") }, from),
      behaviour && h("span", "behaviour", behaviour),
    );
    Object.assign(row.dataset, { line: lineKey(line), address });
    const opensRole = role && isOwn && (!continues || role !== instructions[i - 1]?.role);
    return opensRole && (this.#allHaveRoles || role !== "setup")
      ? [h("h4", roleClass(role), roleName(role)), row]
      : [row];
  }

  /**
   * Returns a button that goes where an instruction jumps to, if that is in the function.
   * @param {number} i
   */
  #follower(i) {
    const { instructions } = this.listing.code;
    const { target } = instructions[i];
    const at = target ? this.listing.indexOf(target) : -1;
    if (!target || instructions[at]?.address !== target) return undefined;
    const title = "Go to the target";
    const button = h("button", { type: "button", className: "follow", title, tabIndex: -1 }, at <= i ? "↑" : "↓");
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      this.rows.unfold(at, at + 8);
      reveal(this.rows.row(at));
      flash(this.rows.row(at));
    });
    return button;
  }

  /**
   * Returns a line's instructions: those that are the subject's or in sight, or if there are none, all.
   * @param {string} key
   */
  onLine(key) {
    const all = this.listing.onLine(key);
    const shown = all.filter((i) => this.own.has(i) || this.rows.made.has(i));
    return shown.length ? shown : all;
  }

  /**
   * Marks instructions, and unless one is in sight already, brings the hottest into view.
   * @param {string} name
   * @param {number[]} indices
   */
  show(name, indices) {
    for (const [first, end] of joinSpans(indices.map((i) => [i, i + 1]))) this.rows.unfold(first, end);
    this.rows.mark(name, indices);
    if (indices.length && !this.pane.showsLit()) this.revealHottest(indices);
    this.pane.refresh();
  }

  /** @param {number[]} indices */
  revealHottest(indices) {
    if (indices.length) reveal(this.rows.row(this.listing.hottestOf(indices)), this.rows.made.get(indices[0]));
  }
}
