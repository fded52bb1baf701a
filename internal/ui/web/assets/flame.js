/** @import { StackNode, Stacks, State } from "./types" */
/** @import { View } from "./panes.js" */
import { h } from "./dom.js";
import { searchFor } from "./filter.js";
import { boundClass, boundPhrase, counted, knownBounds, percent } from "./format.js";
import { leadsTo, toSubject } from "./state.js";

/** A frame with less of the width than this is not drawn until its caller is zoomed into. */
const thinnestFrame = 0.001;

/**
 * Draws the stacks with callers above callees. A frame's width is its samples, and its colour the
 * bound of most of them.
 * @param {Stacks} stacks
 * @param {State} state its zoom is the path from the root, as indices of children
 * @returns {View}
 */
export function flameView({ root, notices }, state) {
  const path = [root];
  for (const index of state.zoom.split(".").filter(Boolean)) {
    const child = path.at(-1)?.children?.[Number(index)];
    if (!child) break;
    path.push(child);
  }
  const steps = path.slice(1).map((node, i) => path[i].children?.indexOf(node) ?? 0);
  const top = path[path.length - 1];
  const search = `${state.text} ${state.function}`.trim();
  const matches = searchFor(search);
  const graph = h("div", "flame");
  let deepest = 0;

  /**
   * @param {StackNode} node
   * @param {number[]} zoom
   * @param {number} left
   * @param {number} width
   */
  const draw = (node, zoom, left, width, rank = 0) => {
    const share = percent(node.samples / root.samples);
    const action = rank ? `Open hotspot ${rank}` : "Zoom in";
    const title = [node.name, node.inlined && "inlined", `${share} of all samples`, boundPhrase(node.bound), action]
      .filter(Boolean)
      .join("\n");
    const kind = [
      node.rank && "is-hotspot",
      node.inlined && "inlined",
      search && !matches(node.name) && "unmatched",
    ].filter(Boolean);
    const frame = h(
      "a",
      { className: ["stack-frame", boundClass(node.bound), ...kind].join(" "), title, tabIndex: width < 0.02 ? -1 : 0 },
      h("span", "", node.name, h("span", "faint", ` ${share}`)),
    );
    for (const [name, value] of Object.entries({ left, width, depth: zoom.length })) {
      frame.style.setProperty(`--${name}`, String(value));
    }
    if (node.rank) frame.dataset.rank = String(node.rank);
    graph.append(leadsTo(frame, rank ? toSubject("", { rank: String(rank) }) : { zoom: zoom.join(".") }));
    deepest = Math.max(deepest, zoom.length);
  };
  /**
   * @param {StackNode} node
   * @param {number[]} zoom
   * @param {number} left
   */
  const drawBelow = (node, zoom, left, rank = 0) => {
    for (const [i, child] of (node.children ?? []).entries()) {
      const width = child.samples / top.samples;
      if (width >= thinnestFrame) {
        draw(child, [...zoom, i], left, width, child.rank ?? rank);
        drawBelow(child, [...zoom, i], left, child.rank ?? rank);
      }
      left += width;
    }
  };
  for (const [depth, node] of path.entries()) draw(node, steps.slice(0, depth), 0, 1);
  drawBelow(top, steps, 0);
  graph.style.setProperty("--depth", String(deepest + 1));

  /**
   * @param {StackNode} node
   * @returns {number}
   */
  const matched = (node) =>
    matches(node.name) ? node.samples : (node.children ?? []).reduce((n, c) => n + matched(c), 0);
  const legend = [...knownBounds, "unknown"].map((bound) => h("span", `chip ${boundClass(bound)}`, bound));
  const header = h(
    "header",
    "file",
    h("p", "legend", legend),
    h(
      "p",
      "faint",
      `${counted(root.samples, "sample")}. Click a function to zoom in, or a solid frame or one under it to open that hotspot. Inlined calls are in italics. `,
      search && h("b", { id: "matched" }, `${percent(matched(root) / root.samples)} of them are in or under a match. `),
      notices.join(" "),
    ),
  );
  return { elements: [header, h("div", "scroll", graph)] };
}
