/** @import { Facets, Overview, State } from "./types" */
import { byId, fill, h } from "./dom.js";
import { choiceFilters, nameFilters } from "./filter.js";
import { thousands } from "./format.js";
import { restart } from "./lists.js";
import { go, leadsTo, readState, toTab } from "./state.js";

const typedFilters = /** @type {const} */ (["text", "function", "file"]);

/** The tabs' views, by the end of their links' ids. */
const tabViews = { hotspots: "", remarks: "remarks", files: "files", stacks: "stacks" };

/** Typing takes effect after a pause of this many milliseconds. */
const typingPause = 150;

/** @type {Map<string, number>} the timers of the filters whose text has not taken effect yet */
const pendingTexts = new Map();

/**
 * Offers each filter's values.
 * @param {Facets} facets
 */
export function showFacets(facets) {
  const state = readState();
  for (const name of choiceFilters) {
    const counts = new Map(Object.entries(facets[name]));
    if (state[name] && !counts.has(state[name])) counts.set(state[name], 0);
    const options = [...counts]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([value, count]) => h("option", { value }, `${value} (${thousands(count)})`));
    fill(byId(`filter-${name}`, HTMLSelectElement), h("option", { value: "" }, `Any ${name}`), options);
  }
  for (const name of nameFilters) {
    const options = Object.entries(facets[name])
      .sort(([, a], [, b]) => b - a)
      .map(([value]) => h("option", { value }));
    fill(byId(`${name}-names`, HTMLDataListElement), options);
  }
  showControls(state);
}

/**
 * Connects the bar's controls to the state.
 * @param {Overview} overview
 */
export function connectControls(overview) {
  showFacets({ outcome: {}, tag: {}, pass: {}, function: {}, file: {} });
  for (const name of choiceFilters) {
    const select = byId(`filter-${name}`, HTMLSelectElement);
    select.addEventListener("change", () => go({ ...restart(readState().view), [name]: select.value }));
  }
  for (const name of typedFilters) {
    const input = byId(`filter-${name}`, HTMLInputElement);
    const apply = () => {
      pendingTexts.delete(name);
      // One search is one step back, however often the typist paused.
      go({ ...restart(readState().view), [name]: input.value }, Boolean(readState()[name] && input.value));
    };
    input.addEventListener("input", () => {
      clearTimeout(pendingTexts.get(name));
      pendingTexts.set(name, setTimeout(apply, typingPause));
    });
  }
  for (const [id, view] of Object.entries(tabViews)) leadsTo(byId(`tab-${id}`, HTMLAnchorElement), () => toTab(view));
  byId("tab-stacks", HTMLElement).hidden = overview.ranked_by !== "samples";
  byId("theme", HTMLButtonElement).addEventListener("click", () => {
    const { theme } = readState();
    const dark = theme === "dark" || (!theme && matchMedia("(prefers-color-scheme: dark)").matches);
    go({ theme: dark ? "light" : "dark" }, true);
  });
  byId("help", HTMLButtonElement).addEventListener("click", () => byId("keys", HTMLDialogElement).showModal());
  const explanation = byId("explanation", HTMLDialogElement);
  explanation.addEventListener("close", () => explanation.open || go({ kind: "" }, true));
}

/** @param {State} state */
export function showControls(state) {
  document.documentElement.dataset.theme = state.theme;
  document.body.dataset.view = state.view;
  for (const name of [...typedFilters, ...choiceFilters]) {
    const control = /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(`filter-${name}`, HTMLElement));
    if (!pendingTexts.has(name) && control.value !== state[name]) control.value = state[name];
    control.classList.toggle("set", Boolean(state[name]));
    control.disabled = state.view === "stacks" && name !== "text" && name !== "function";
  }
  for (const [id, view] of Object.entries(tabViews)) {
    byId(`tab-${id}`, HTMLElement).ariaCurrent = view === state.view ? "page" : null;
  }
}
