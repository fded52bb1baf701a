/** @import { Explanation } from "./types" */
import { h } from "./dom.js";
import { withCode } from "./parts.js";

/** @param {Explanation} kind */
export function explanationView(kind) {
  return [
    h("form", { method: "dialog" }, h("h2", "", kind.name), h("button", { type: "submit", ariaLabel: "Close" }, "✕")),
    ...kind.explanation.split(/\n\s*\n/).map((paragraph) => h("p", "", withCode(paragraph))),
    kind.remedies.length && h("h3", "", "What to try"),
    h(
      "ul",
      "",
      kind.remedies.map((remedy) => h("li", "", withCode(remedy))),
    ),
    h(
      "dl",
      "",
      kind.facts.flatMap(({ label, text }) => [h("dt", "", label), h("dd", "", text)]),
    ),
  ];
}
