/** @import { Filter, State } from "./types" */

/** @type {Filter} */
export const noFilter = { text: "", function: "", file: "", outcome: "", tag: "", pass: "", skip: "" };

/** Nothing is chosen within the detail. */
export const noChoice = { at: "", pick: "" };

/** @type {State} */
const blank = {
  view: "",
  rank: "",
  record: "",
  copy: "",
  path: "",
  zoom: "",
  open: "",
  ...noChoice,
  ...noFilter,
  kind: "",
  theme: "",
};

let current = blank;

/** @type {(chosen: boolean) => void} */
let listener = () => {};

/** All that the page shows follows from its state, which the fragment of its URL spells. */
export function readState() {
  return current;
}

function stateOfURL() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const state = { ...blank };
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(blank))) state[key] = parameters.get(key) ?? "";
  return state;
}

/**
 * Calls back after each move, even one to the same state.
 * @param {typeof listener} moved is told whether a place was asked for, and so is to be brought into view
 */
export function watchState(moved) {
  current = stateOfURL();
  listener = moved;
  addEventListener("popstate", () => {
    // The theme is the reader's, and no step to go back over.
    current = { ...stateOfURL(), theme: current.theme };
    go({}, true);
  });
}

/** @param {Partial<State>} change */
function fragment(change) {
  return `#${new URLSearchParams(Object.entries({ ...current, ...change }).filter(([, value]) => value))}`;
}

/**
 * Moves to another state. With replace, the Back button skips the present one.
 * @param {Partial<State>} change
 */
export function go(change, replace = false) {
  const address = fragment(change);
  const isStep = !replace && address !== fragment({});
  current = { ...current, ...change };
  listener("at" in change);
  if (isStep) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
}

/**
 * Makes an anchor lead to a change of state. The state moves on while the anchor stays, so its
 * address is worked out again whenever it is about to be used.
 * @param {HTMLAnchorElement} anchor
 * @param {Partial<State> | (() => Partial<State>)} change
 */
export function leadsTo(anchor, change, replace = false) {
  const now = () => (typeof change === "function" ? change() : change);
  const aim = () => {
    anchor.href = fragment(now());
  };
  aim();
  for (const event of ["pointerdown", "focus"]) anchor.addEventListener(event, aim);
  anchor.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(now(), replace);
  });
  return anchor;
}

/** @param {Filter} filter */
export function filterKey({ text, function: name, file, outcome, tag, pass }) {
  return JSON.stringify([text, name, file, outcome, tag, pass]);
}

/** @type {Map<string, Pick<State, "skip" | "at" | "pick"> & {filters: string}>} */
const leftAt = new Map();

/**
 * Notes where the reader is in the present tab.
 * @param {State} state
 */
export function noteTab({ view, skip, at, pick, ...filter }) {
  leftAt.set(view, { skip, at, pick, filters: filterKey({ ...filter, skip }) });
}

/**
 * Returns the change that leads to a tab as it was left.
 * @param {string} view
 * @returns {Partial<State>}
 */
export function toTab(view) {
  const { skip = "", at = "", pick = "", filters = "" } = leftAt.get(view) ?? {};
  return { view, skip: filters === filterKey(current) ? skip : "", at, pick };
}

/**
 * Returns the change that opens something in a tab.
 * @param {string} view
 * @param {Partial<State>} subject
 */
export function toSubject(view, subject) {
  return () => ({ ...toTab(view), ...noChoice, ...subject });
}
