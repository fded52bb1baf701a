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
 * Returns the part of a scrolling element that its sticky headings leave open.
 * @param {Element} scroller
 */
export function openPart(scroller) {
  const { top } = scroller.getBoundingClientRect();
  const covered = Number.parseFloat(getComputedStyle(scroller).scrollPaddingTop) || 0;
  return { top: top + covered, bottom: top + scroller.clientHeight };
}

/**
 * Scrolls the element's own pane, and nothing else, if the element is out of sight.
 * @param {Element | null | undefined} element
 * @param {Element | null} [companion] is brought into view too, if both fit
 */
export function reveal(element, companion) {
  const pane = element?.closest(".scroll");
  if (!element || !pane) return;
  const view = openPart(pane);
  let { top, bottom } = element.getBoundingClientRect();
  const other = companion?.getBoundingClientRect();
  if (other && Math.max(bottom, other.bottom) - Math.min(top, other.top) <= view.bottom - view.top) {
    [top, bottom] = [Math.min(top, other.top), Math.max(bottom, other.bottom)];
  }
  const spare = Math.max(0, view.bottom - view.top - (bottom - top));
  if (top < view.top || bottom > view.bottom) pane.scrollTop += top - view.top - spare / 3;
}

/**
 * Draws the eye to an element.
 * @param {Element | null | undefined} element
 */
export function flash(element) {
  element?.animate({ opacity: [0.25, 1] }, { duration: 450 });
}

/**
 * A fold whose content is fetched when it is first opened.
 * @param {string} summary
 * @param {() => Promise<Child | Child[]>} content
 */
export function lazyFold(summary, content) {
  const fold = h("details", "", h("summary", "", summary));
  fold.addEventListener("toggle", async () => fold.append(h("div", "", await content())), { once: true });
  return fold;
}
