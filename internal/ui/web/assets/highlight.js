import { h } from "./dom.js";

// One vocabulary serves C, C++, Rust and Go: the aim is to guide the eye, not to parse.
const keywords = new Set(
  `alignas alignof as asm async auto await break case catch chan class const const_cast consteval constexpr continue
  decltype default defer delete do dyn dynamic_cast else enum explicit extern false final fn for friend func go goto if
  impl import in inline interface let loop match mod mut mutable namespace new nil noexcept nullptr operator override
  package private protected pub public range register reinterpret_cast restrict return select self sizeof static
  static_assert static_cast struct switch template this throw trait true try typedef typename union unsafe use using var
  virtual volatile where while NULL`.split(/\s+/),
);
const builtinType =
  /^(?:bool|byte|char|double|float(?:32|64)?|long|short|signed|unsigned|void|u?int\d*|[iuf](?:\d+|size)|\w+_t)$/;

const sourceToken =
  /(\/\/.*|\/\*.*?(?:\*\/|$))|("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\[^']*'?)')|(^\s*#\s*\w+)|(\b\d[\w.]*)|([A-Za-z_]\w*)/gs;

/** Longer lines are generated, and shown cut. */
const longestLine = 2000;

/**
 * Returns, for each line, whether it begins inside a block comment.
 * @param {string[]} lines
 */
export function commentStates(lines) {
  let inside = false;
  return lines.map((line) => {
    const before = inside;
    if (line.includes(inside ? "*/" : "/*")) {
      const last = [...(inside ? `/* ${line}` : line).matchAll(sourceToken)].at(-1)?.[1];
      inside = last?.startsWith("/*") === true && !last.slice(2).endsWith("*/");
    }
    return before;
  });
}

/**
 * Splits text into plain strings and spans.
 * @param {string} text
 * @param {RegExp} pattern
 * @param {(match: RegExpExecArray) => string} classify returns a class, or "" for plain text
 */
function paint(text, pattern, classify) {
  /** @type {(Node | string)[]} */
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    const name = classify(match);
    if (!name) continue;
    pieces.push(text.slice(end, match.index), h("span", name, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

/**
 * @param {string} line
 * @returns {(Node | string)[]}
 */
export function highlightSource(line, inComment = false) {
  if (line.length > longestLine) {
    const cut = h("span", "comment", ` … ${line.length - longestLine} more characters`);
    return [...highlightSource(line.slice(0, longestLine), inComment), cut];
  }
  if (inComment) {
    const end = line.includes("*/") ? line.indexOf("*/") + 2 : line.length;
    return [h("span", "comment", line.slice(0, end)), ...highlightSource(line.slice(end))];
  }
  return paint(line, sourceToken, (match) => {
    const [word, comment, string, directive, number] = match;
    if (comment) return "comment";
    if (string) return "string";
    if (number) return "number";
    if (directive || keywords.has(word)) return "keyword";
    if (builtinType.test(word)) return "type";
    return line[match.index + word.length] === "(" ? "callee" : "";
  });
}

const operandToken = /(<.*>)|(%[xyz]mm\d+|\b[vqz]\d+(?:\.\w+)?\b)|((?:[$#]-?|\b)(?:0x[\da-f]+|\d+)\b)/gs;

/**
 * Vector registers stand out, since they are what a reader looks for. A callee's name stands for its address.
 * @param {string} text
 */
export function highlightInstruction(text) {
  const [, mnemonic, operands] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  const painted = paint(operands.replace(/^0x[\da-f]+ (?=<)/, ""), operandToken, ([, symbol, vector]) =>
    symbol ? "callee" : vector ? "type" : "number",
  );
  return [h("span", "mnemonic", mnemonic), " ", ...painted];
}
