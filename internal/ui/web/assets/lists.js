/** @import { Backend, Hotspot, Overview, Page, Row, State } from "./types" */
import { narrows } from "./archive.js";
import { h, sized } from "./dom.js";
import { counted, percent, place, thousands } from "./format.js";
import { mark, withCode } from "./parts.js";
import { leadsTo } from "./state.js";

/**
 * Returns the figure by which a hotspot was ranked.
 * @param {Hotspot} hotspot
 * @param {Overview} overview
 */
export function weightOf(hotspot, overview) {
  if (overview.ranked_by === "samples") return percent(hotspot.share);
  if (hotspot.count) return `${thousands(hotspot.count)}×`;
  return hotspot.loop_depth ? `depth ${hotspot.loop_depth}` : "";
}

/**
 * @param {Page<Hotspot>} page
 * @param {State} state
 * @param {Overview} overview
 */
export function hotspotList(page, state, overview) {
  const hottest = overview.tiles[0]?.share;
  const items = page.rows.map((hotspot) => {
    const [first] = hotspot.findings;
    const link = h(
      "a",
      "item hotspot",
      h("span", "rank", String(hotspot.rank)),
      h("span", { className: "name", title: hotspot.frame }, hotspot.frame),
      h("span", "weight", weightOf(hotspot, overview)),
      h("span", "where", place(hotspot.location), hotspot.frame !== hotspot.display && ` in ${hotspot.display}`),
      hottest && sized(h("span", "meter"), hotspot.share / hottest),
      first && h("span", "gist", mark(first.outcome), h("span", "", withCode(first.message))),
    );
    link.dataset.key = String(hotspot.rank);
    return leadsTo(link, { rank: String(hotspot.rank), at: "" });
  });
  return paged(items, page.total, "hotspot", state, overview);
}

/**
 * @param {Page<Row>} page
 * @param {State} state
 * @param {Overview} overview
 * @param {Backend} backend
 */
export function recordList(page, state, overview, backend) {
  const items = page.rows.map((row) => recordItem(row, backend));
  const noun = !narrows(state) && page.rows.some((row) => row.children) ? "outer remark" : "remark";
  return paged(items, page.total, noun, state, overview);
}

/**
 * @param {Row} row
 * @param {Backend} backend
 * @returns {HTMLElement}
 */
function recordItem(row, backend) {
  const link = h(
    "a",
    "item record",
    h("span", "gist", mark(row.outcome), h("span", row.superseded ? "superseded" : "", row.message || row.kind)),
    h("span", "where", [row.pass, place(row.location), row.function].filter(Boolean).join(" · ")),
  );
  link.dataset.key = String(row.number);
  leadsTo(link, { record: String(row.number), at: "" });
  if (!row.children) return link;

  const fold = h("details", "nested", h("summary", "", `${thousands(row.children)} nested`));
  /** @param {number} skip */
  const load = async (skip) => {
    const page = await backend.children(row.number, skip);
    fold.append(...page.rows.map((child) => recordItem(child, backend)));
    const shown = skip + page.rows.length;
    if (shown >= page.total) return;
    const more = h("button", { type: "button", className: "more" }, `${thousands(page.total - shown)} more`);
    more.addEventListener("click", () => {
      more.remove();
      load(shown);
    });
    fold.append(more);
  };
  fold.addEventListener("toggle", () => load(0), { once: true });
  return h("div", "", link, fold);
}

/**
 * @param {HTMLElement[]} items
 * @param {number} total
 * @param {string} noun
 * @param {State} state
 * @param {Overview} overview
 */
function paged(items, total, noun, state, { page_size }) {
  const skip = Number(state.skip);
  if (!items.length) {
    const reset = leadsTo(h("a", "", "Show all"), { text: "", outcome: "", tag: "", pass: "", skip: "" });
    const why = narrows(state) ? `No ${noun} matches the filters. ` : `There are no ${noun}s here. `;
    return [h("p", "empty", why, (narrows(state) || skip) && reset)];
  }
  /**
   * @param {string} id
   * @param {string} label
   * @param {number} to
   */
  const turn = (id, label, to) =>
    leadsTo(h("a", { id }, label), { skip: to > 0 ? String(to) : "", rank: "", record: "", at: "" });
  const range = total > items.length ? `${thousands(skip + 1)}–${thousands(skip + items.length)} of ` : "";
  return [
    h("div", "scroll", items),
    h(
      "footer",
      "",
      h("span", { id: "total" }, range + counted(total, noun)),
      skip && turn("previous", "‹ Previous", skip - page_size),
      skip + items.length < total && turn("next", "Next ›", skip + page_size),
    ),
  ];
}
