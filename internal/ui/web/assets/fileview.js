/** @import { Backend, Filter, Overview } from "./types" */
/** @import { View } from "./panes.js" */
import { h, reveal } from "./dom.js";
import { narrows } from "./filter.js";
import { baseName, counted, lineKey, percent } from "./format.js";
import { linkPanes } from "./panes.js";
import { SourcePane } from "./sourcepane.js";
import { go, leadsTo, noFilter, readState, toSubject } from "./state.js";

/**
 * Shows a whole source, with its heat, the causes of its hotspots, and the remarks that a filter selects.
 * @param {Backend} backend
 * @param {string} path
 * @param {Overview} overview
 * @param {Filter} filter
 * @returns {Promise<View>}
 */
export async function fileView(backend, path, overview, filter) {
  const sampled = overview.ranked_by === "samples";
  const [lines, hotspots] = await Promise.all([
    backend.lines(path, filter),
    sampled ? backend.hotspots({ ...noFilter, file: path }) : { rows: [] },
  ]);
  const places = lines.map((summary) => ({ ...summary, file: path, column: 0 }));
  const hot = places.filter((line) => line.samples);
  const source = await new SourcePane(backend, {
    wanted: [{ file: path, line: 1, column: 0 }, ...places],
    context: Infinity,
    heat: new Map(hot.map((line) => [lineKey(line), line.samples / overview.samples.total])),
    inlays: hotspots.rows.flatMap(({ findings: [first], rank, share }) => {
      const link = leadsTo(h("a", "lead", `hotspot ${rank}, ${percent(share)}`), toSubject("", { rank: String(rank) }));
      return first && !first.minor ? [{ ...first, notes: [], link }] : [];
    }),
    filter,
  }).add();
  const panes = linkPanes(source);
  const remarked = places.filter((line) => line.remarks);
  const total = remarked.reduce((sum, line) => sum + line.remarks, 0);
  const hottest = hot.toSorted((a, b) => b.samples - a.samples).at(0);

  /**
   * @param {string} id
   * @param {string} label
   * @param {number} step
   */
  const stepper = (id, label, step) => {
    const button = h("button", { type: "button", id, className: "lead" }, label);
    button.addEventListener("click", () => {
      const from = Number(readState().at.split(":").at(-1));
      const next = step > 0 ? remarked.find(({ line }) => line > from) : remarked.findLast(({ line }) => line < from);
      go({ at: lineKey(next ?? remarked.at(step > 0 ? 0 : -1)), pick: "" }, true);
    });
    return button;
  };
  const header = h(
    "header",
    "file",
    h("div", "heading", h("h2", { title: path }, baseName(path))),
    h(
      "p",
      "faint",
      `${counted(total, "remark")}${narrows(filter) ? " that the filters select," : ""} on ${counted(remarked.length, "line")}. `,
      hottest && "Heat is a part of all samples. ",
      hottest && [leadsTo(h("a", "lead", "hottest line"), { at: lineKey(hottest), pick: "" }), " "],
      total && [stepper("previous-line", "↑ previous remark", -1), " ", stepper("next-line", "↓ next remark", 1)],
    ),
  );
  return {
    elements: [header, panes.element],
    choose: panes.choose,
    start: async () => reveal(narrows(filter) ? await source.row(remarked[0]) : undefined),
  };
}
