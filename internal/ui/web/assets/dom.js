/** @typedef {Node | string | false | 0 | null | undefined} Child */

/**
 * Makes an element. Strings become text nodes, so nothing from an input is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Partial<HTMLElementTagNameMap[K]>} properties a class name, or properties
 * @param {...(Child | Child[])} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  return fill(element, ...children);
}

/**
 * Replaces an element's children. Characters that would reorder the text around them are shown as U+FFFD.
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? child.replace(/\p{Bidi_Control}/gu, "\ufffd") : child);
  }
  return element;
}

/**
 * Returns an element of the page's skeleton.
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * Gives an element a number from 0 to 1, which the style sheet turns into a width or a tint.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {number} part
 */
export function sized(element, part) {
  element.style.setProperty("--part", part.toFixed(5));
  return element;
}

/**
 * Scrolls the element's own pane, and nothing else, if the element is out of sight.
 * @param {Element | null | undefined} element
 */
export function reveal(element) {
  const pane = element?.closest(".scroll");
  if (!element || !pane) return;
  const box = element.getBoundingClientRect();
  const view = pane.getBoundingClientRect();
  if (box.top < view.top + 48 || box.bottom > view.bottom) pane.scrollTop += box.top - view.top - view.height / 3;
}
