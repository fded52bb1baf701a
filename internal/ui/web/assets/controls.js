/** @import { Facets, State } from "./types" */
import { byId, fill, h } from "./dom.js";
import { thousands } from "./format.js";
import { go, leadsTo, readState } from "./state.js";

const facetNames = /** @type {const} */ (["outcome", "tag", "pass"]);
const textFilter = byId("filter-text", HTMLInputElement);

/** A new list starts at its top. */
const restart = { skip: "", rank: "", record: "", at: "" };

/**
 * Offers each filter's values.
 * @param {Facets} facets
 */
export function showFacets(facets) {
  for (const name of facetNames) {
    const counts = Object.entries(facets[name]).sort(([a], [b]) => a.localeCompare(b));
    const options = counts.map(([value, count]) => h("option", { value }, `${value} (${thousands(count)})`));
    fill(byId(`filter-${name}`, HTMLSelectElement), h("option", { value: "" }, `Any ${name}`), options);
  }
  showControls(readState());
}

/** Connects the bar's controls and the keyboard to the state. */
export function connectControls() {
  showFacets({ outcome: {}, tag: {}, pass: {} });
  for (const name of facetNames) {
    const select = byId(`filter-${name}`, HTMLSelectElement);
    select.addEventListener("change", () => go({ ...restart, [name]: select.value }));
  }
  let pending = 0;
  textFilter.addEventListener("input", () => {
    clearTimeout(pending);
    pending = setTimeout(() => go({ ...restart, text: textFilter.value }, Boolean(readState().text)), 150);
  });
  leadsTo(byId("tab-hotspots", HTMLAnchorElement), { ...restart, view: "" });
  leadsTo(byId("tab-remarks", HTMLAnchorElement), { ...restart, view: "remarks" });
  byId("theme", HTMLButtonElement).addEventListener("click", () => {
    const dark =
      readState().theme === "dark" || (!readState().theme && matchMedia("(prefers-color-scheme: dark)").matches);
    go({ theme: dark ? "light" : "dark" }, true);
  });
  byId("help", HTMLButtonElement).addEventListener("click", () => byId("keys", HTMLDialogElement).showModal());
  byId("explanation", HTMLDialogElement).addEventListener("close", () => go({ kind: "" }, true));
  document.addEventListener("keydown", onKey);
}

/** @param {State} state */
export function showControls(state) {
  document.documentElement.dataset.theme = state.theme;
  document.body.dataset.view = state.view;
  if (document.activeElement !== textFilter) textFilter.value = state.text;
  for (const name of facetNames) {
    const select = byId(`filter-${name}`, HTMLSelectElement);
    select.value = state[name];
    select.classList.toggle("set", Boolean(state[name]));
  }
  byId("tab-hotspots", HTMLElement).ariaCurrent = state.view === "remarks" ? null : "page";
  byId("tab-remarks", HTMLElement).ariaCurrent = state.view === "remarks" ? "page" : null;
}

/** @param {string} selector */
function press(selector) {
  const element = document.querySelector(selector);
  if (element instanceof HTMLElement) element.click();
}

/** @param {number} step */
function stepItem(step) {
  const items = [...document.querySelectorAll("#list .item")].filter((item) => item.checkVisibility());
  const item = items[items.findIndex((each) => each.ariaCurrent) + step];
  if (item instanceof HTMLElement) item.click();
  else if (step > 0) press("#next");
}

function nextCopy() {
  const select = document.querySelector("#copy");
  if (select instanceof HTMLSelectElement) {
    go({ rank: select.options[(select.selectedIndex + 1) % select.length].value, at: "" });
  }
}

const keyActions = new Map([
  ["j", () => stepItem(1)],
  ["k", () => stepItem(-1)],
  ["n", () => press("#next")],
  ["p", () => press("#previous")],
  ["c", nextCopy],
  ["e", () => press(".finding .kind")],
  ["h", () => press("#tab-hotspots")],
  ["r", () => press("#tab-remarks")],
  ["t", () => press("#theme")],
  ["?", () => press("#help")],
  ["/", () => textFilter.focus()],
]);

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const { target } = event;
  const typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  const leave = typing && ["Escape", "Enter"].includes(event.key) ? () => target.blur() : undefined;
  const action = typing ? leave : keyActions.get(event.key);
  if (!action) return;
  event.preventDefault();
  action();
}
