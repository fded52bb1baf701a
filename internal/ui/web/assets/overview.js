/** @import { Overview, Tile } from "./types" */
import { fill, h, sized } from "./dom.js";
import { counted, percent, place, thousands, tone } from "./format.js";
import { mark } from "./parts.js";
import { leadsTo, toSubject } from "./state.js";

const rankings = new Map([
  ["pgo-counts", "No profile: ranked by PGO counts, and then by loop depth"],
  [
    "loop-depth",
    "No profile: loops come first, yours before a library's, and then the deepest. Add --profile to see where the time goes",
  ],
  ["remarks", "No binary: ranked by a score of missed optimizations, in which causes count most"],
]);

/**
 * Draws the totals, and all the samples as one bar: functions above, their hotspots below.
 * @param {HTMLElement} section
 * @param {Overview} overview
 */
export function showOverview(section, overview) {
  const { samples, warnings } = overview;
  const sampled = overview.ranked_by === "samples";
  const totals = [
    samples.cpu_seconds && `${samples.cpu_seconds.toFixed(2)} s of CPU`,
    sampled && counted(samples.total, "sample"),
    counted(overview.hotspots, "hotspot"),
    counted(overview.records, "remark"),
  ];
  const lost = overview.lost && h("b", "lost", `, and ${thousands(overview.lost)} lost to damage`);
  const ranking = rankings.has(overview.ranked_by) && ` · ${rankings.get(overview.ranked_by)}`;
  const legend = [
    ["missed", "missed optimization"],
    ["analysis", "cost explained"],
    ["passed", "optimized"],
    ["", "no finding"],
  ].map(([outcome, label]) => h("span", "", mark(outcome), label));
  fill(
    section,
    h(
      "p",
      "totals",
      h("span", "", totals.filter(Boolean).join(" · "), lost, ranking),
      sampled && h("span", "legend", legend),
    ),
    sampled && timeBar(overview),
    warnings.length &&
      h(
        "details",
        { className: "warnings", open: warnings.length < 3 },
        h("summary", "", counted(warnings.length, "warning")),
        warnings.map((warning) => h("p", "", warning)),
      ),
  );
}

/** @param {Tile[]} tiles */
function shareOf(tiles) {
  return tiles.reduce((sum, tile) => sum + tile.share, 0);
}

/** @param {Overview} overview */
function timeBar({ tiles, samples }) {
  const functions = [...Map.groupBy(tiles, (tile) => tile.display)].sort(([, a], [, b]) => shareOf(b) - shareOf(a));
  const columns = functions.map(([name, own]) => timeColumn(name, shareOf(own), own.map(tileLink)));
  const rest = 1 - shareOf(tiles);
  if (rest >= 0.0005) {
    const elsewhere = Object.entries(samples.other)
      .sort(([, a], [, b]) => b - a)
      .map(([name, count]) => `${percent(count / samples.total)} of all samples in ${name}`);
    const title = ["Cooler hotspots, and code that is not in the inputs", ...elsewhere].join("\n");
    columns.push(timeColumn("the rest", rest, [sized(h("span", { className: "tile rest", title }), rest)]));
  }
  return h("div", "time", columns);
}

/**
 * @param {string} name
 * @param {number} share
 * @param {HTMLElement[]} tiles
 */
function timeColumn(name, share, tiles) {
  const label = h("div", { className: "function", title: `${name}: ${percent(share)}` }, h("span", "", name));
  return sized(h("div", "column", label, h("div", "tiles", tiles)), share);
}

/** @param {Tile} tile */
function tileLink(tile) {
  const title = `${tile.rank}. ${tile.frame} ${place(tile.location)}: ${percent(tile.share)}`;
  const link = h(
    "a",
    { className: `tile ${tone(tile.outcome)}`, title, ariaLabel: title, tabIndex: -1 },
    h("span", "", h("b", "", percent(tile.share)), h("span", "label", ` ${tile.frame}`)),
  );
  link.dataset.key = String(tile.rank);
  return sized(leadsTo(link, toSubject("", { rank: String(tile.rank) })), tile.share);
}
