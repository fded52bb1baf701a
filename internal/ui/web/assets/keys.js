import { byId } from "./dom.js";

/** @param {string} selector */
function find(selector) {
  return [...document.querySelectorAll(selector)].find((e) => e instanceof HTMLElement && e.checkVisibility());
}

/** @param {string} selector */
function press(selector) {
  /** @type {HTMLElement | undefined} */ (find(selector))?.click();
}

/** @param {string} selector */
function focusOn(selector) {
  /** @type {HTMLElement | undefined} */ (find(selector))?.focus();
}

function focusDetail() {
  focusOn("#detail :is(a, summary, .pane)");
}

/** @param {number} step */
function stepItem(step) {
  const items = [...document.querySelectorAll("#list .item")].filter((item) => item.checkVisibility());
  const item = items[items.findIndex((each) => each.ariaCurrent) + step];
  if (!(item instanceof HTMLElement)) return press(step > 0 ? "#next" : "#previous");
  if (document.activeElement?.closest("#list")) item.focus({ preventScroll: true });
  // The next key may come before the page is drawn.
  for (const each of items) each.ariaCurrent = each === item ? "true" : null;
  item.click();
}

function nextCopy() {
  const select = document.querySelector("#copy");
  if (select instanceof HTMLSelectElement) {
    select.selectedIndex = (select.selectedIndex + 1) % select.length;
    select.dispatchEvent(new Event("change"));
  }
}

const keyActions = new Map([
  ["j", () => stepItem(1)],
  ["k", () => stepItem(-1)],
  ["n", () => press("#next")],
  ["p", () => press("#previous")],
  ["o", () => press("#list .item[aria-current] + .nested > summary")],
  ["c", nextCopy],
  ["e", () => press(".finding .kind")],
  ["]", () => press("#next-line")],
  ["[", () => press("#previous-line")],
  ["h", () => press("#tab-hotspots")],
  ["r", () => press("#tab-remarks")],
  ["f", () => press("#tab-files")],
  ["g", () => press("#tab-stacks")],
  ["l", () => focusOn("#list .item[tabindex='0']")],
  ["d", focusDetail],
  ["s", () => focusOn(".pane.source")],
  ["i", () => focusOn(".pane.code")],
  ["t", () => press("#theme")],
  ["?", () => press("#help")],
  ["/", () => focusOn("#filter-text")],
]);

const listKeys = new Map([
  ["ArrowDown", "j"],
  ["ArrowUp", "k"],
]);

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) {
    // The browser's own search finds only the rows that have been made.
    if (key === "f") for (const pane of document.querySelectorAll(".pane")) pane.dispatchEvent(new Event("search"));
    return;
  }
  const typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  const leave = typing && ["Escape", "Enter"].includes(key) ? () => target.blur() : undefined;
  const inList = target instanceof Element && target.closest("#list");
  const action = typing ? leave : keyActions.get((inList && listKeys.get(key)) || key);
  if (!action) return;
  event.preventDefault();
  action();
}

export function connectKeys() {
  document.addEventListener("keydown", onKey);
  byId("skip", HTMLButtonElement).addEventListener("click", focusDetail);
}
