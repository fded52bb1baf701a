/** @import { State } from "./types" */

/** @type {State} */
const blank = {
  view: "",
  rank: "",
  record: "",
  at: "",
  skip: "",
  text: "",
  outcome: "",
  tag: "",
  pass: "",
  kind: "",
  theme: "",
};

/** All that the page shows follows from the fragment of its URL. */
export function readState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const state = { ...blank };
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(blank))) state[key] = parameters.get(key) ?? "";
  return state;
}

/** @param {Partial<State>} change */
function fragment(change) {
  const entries = Object.entries({ ...readState(), ...change }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

/**
 * Moves to another state. With replace, the Back button skips the present one.
 * @param {Partial<State>} change
 */
export function go(change, replace = false) {
  if (replace) location.replace(fragment(change));
  else location.hash = fragment(change);
}

/**
 * Makes an anchor lead to a change of state. The state moves on while the anchor stays, so its
 * address is worked out again whenever it is about to be used.
 * @param {HTMLAnchorElement} anchor
 * @param {Partial<State>} change
 */
export function leadsTo(anchor, change) {
  const aim = () => {
    anchor.href = fragment(change);
  };
  aim();
  for (const event of ["pointerdown", "click"]) anchor.addEventListener(event, aim);
  return anchor;
}
