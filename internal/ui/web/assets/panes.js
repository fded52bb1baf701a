/** @import { State } from "./types" */
/** @import { CodePane } from "./codepane.js" */
/** @import { SourcePane } from "./sourcepane.js" */
import { flash, h, reveal } from "./dom.js";
import { parseLineKey } from "./format.js";
import { indicesIn } from "./listing.js";
import { go } from "./state.js";

/**
 * @typedef {object} View
 * @property {HTMLElement[]} elements
 * @property {boolean} [partial]
 * @property {() => Promise<void>} [start] scrolls to the view's subject, once it is on the page
 * @property {(state: State) => Promise<void>} [choose] marks and reveals the chosen line or remark
 */

/** @param {Event} event */
function lineOfEvent({ target }) {
  const row = target instanceof Element && target.closest(".row");
  return (row instanceof HTMLElement && row.dataset.line) || "";
}

/**
 * Sets source and instructions side by side, and ties them together for the pointer, the keyboard
 * and the chosen line.
 * @param {SourcePane} source
 * @param {CodePane} [code]
 */
export function linkPanes(source, code) {
  /** @param {string} key */
  const point = (key) => {
    source.mark("near", parseLineKey(key));
    code?.rows.mark("near", code.listing.onLine(key));
  };
  const panes = code ? [source.pane, code.pane] : [source.pane];
  for (const { scroller } of panes) {
    for (const name of ["pointerover", "focusin"])
      scroller.addEventListener(name, (event) => point(lineOfEvent(event)));
    scroller.addEventListener("pointerleave", () => point(""));
    scroller.addEventListener("click", (event) => {
      if (lineOfEvent(event)) go({ at: lineOfEvent(event), pick: "" }, true);
    });
  }

  /** @param {State} state */
  const choose = async ({ at, pick }) => {
    const picked = pick.split(",").flatMap((id) => code?.listing.code.remarks[Number(id) - 1] ?? []);
    const location = picked[0]?.location ?? parseLineKey(at);
    const row = await source.row(location);
    source.mark("chosen", location);
    reveal(row);
    source.pane.refresh();
    const ranges = picked.flatMap((copy) => copy.ranges);
    code?.show("chosen", picked.length ? indicesIn(code.listing.spansOf(ranges)) : code.onLine(at));
    // In a small window the pane itself may be out of sight, unless the reader is in the other one.
    if (!code?.pane.scroller.contains(document.activeElement))
      row?.firstElementChild?.scrollIntoView({ block: "nearest" });
    flash(row);
  };
  const element = h(
    "div",
    "panes",
    panes.map((pane) => pane.element),
  );
  return { element, choose };
}
