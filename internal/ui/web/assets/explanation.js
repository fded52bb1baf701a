/** @import { Explanation } from "./types" */
import { fill, h } from "./dom.js";
import { withCode } from "./parts.js";

/**
 * Puts into words the places where a remark has a value, such as <OtherAccess>.
 * @param {string} text
 * @param {string[]} keys
 */
function withBlanks(text, keys) {
  /** @param {string} piece */
  const named = (piece) =>
    piece.split(/(<\w+>)/).map((part) => {
      const key = part.slice(1, -1);
      if (part !== `<${key}>` || !keys.includes(key)) return part;
      const words = key.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
      return h("var", { title: "The remark names this" }, words);
    });
  return withCode(text).flatMap((piece) =>
    typeof piece === "string" ? named(piece) : fill(piece, named(piece.textContent)),
  );
}

/** @param {Explanation} kind */
export function explanationView(kind) {
  return [
    h("form", { method: "dialog" }, h("h2", "", kind.name), h("button", { type: "submit", ariaLabel: "Close" }, "✕")),
    ...kind.explanation.split(/\n\s*\n/).map((paragraph) => h("p", "", withBlanks(paragraph, kind.arguments))),
    kind.remedies.length && h("h3", "", "What to try"),
    h(
      "ul",
      "",
      kind.remedies.map((remedy) => h("li", "", withBlanks(remedy, kind.arguments))),
    ),
    h(
      "dl",
      "",
      kind.facts.flatMap(({ label, text }) => [h("dt", "", label), h("dd", "", text)]),
    ),
  ];
}
