/** @import { Detail, Instruction } from "./types" */
import { h, reveal, sized } from "./dom.js";
import { counted, lineKey, percent, place } from "./format.js";
import { highlightInstruction } from "./highlight.js";
import { remarkBadge } from "./parts.js";

const roleNames = new Map([
  ["vector", "vector body"],
  ["remainder", "remainder"],
  ["fallback", "scalar fallback"],
  ["checks", "run-time checks"],
  ["scalar", "scalar loop"],
  ["setup", "setup"],
]);

/** @param {string} role */
export function roleName(role) {
  return roleNames.get(role) ?? role;
}

/** @param {string} role */
export function roleClass(role) {
  return `role-${roleNames.has(role) ? role : "setup"}`;
}

/**
 * Lists a hotspot's instructions. The rows that it returns are in their order.
 * @param {Detail} detail
 */
export function codePane({ hotspot, instructions, remarks }) {
  const hottest = Math.max(1, ...instructions.map((instruction) => instruction.samples));
  const targets = new Set(instructions.map((instruction) => instruction.target));
  const indexAt = new Map(instructions.map((instruction, i) => [instruction.address, i]));
  /**
   * Of the lines that lead to an instruction, the innermost in the hotspot's own file says most.
   * @param {Instruction} instruction
   */
  const ownLine = ({ lines }) => lines.find((line) => line.file === hotspot.location?.file) ?? lines.at(0);
  /** @type {HTMLElement[]} */
  const rows = [];
  /** @type {HTMLElement[]} */
  const body = [];
  instructions.forEach((instruction, i) => {
    const { address, samples, role, lines } = instruction;
    const previous = instructions[i - 1];
    if (role && role !== previous?.role) body.push(h("h4", roleClass(role), roleName(role)));
    else if (instruction.after_gap) body.push(h("div", "gap", "⋯"));

    const line = ownLine(instruction);
    const moved = line && lineKey(line) !== lineKey(previous && ownLine(previous));
    const from = moved && (line.file === hotspot.location?.file ? `:${line.line}` : place(line));
    const row = h("div", role ? `row has-code ${roleClass(role)}` : "row has-code");
    const target = indexAt.get(instruction.target ?? "");
    const follow =
      target !== undefined &&
      h("button", { type: "button", className: "follow", title: "Go to the target" }, target <= i ? "↑" : "↓");
    if (follow) {
      follow.addEventListener("click", (event) => {
        event.stopPropagation();
        reveal(rows[target]);
        rows[target].animate({ opacity: [0.1, 1] }, { duration: 400, iterations: 2 });
      });
    }
    row.append(
      sized(
        h("span", "heat", samples && percent(samples / (hotspot.samples + (hotspot.library_samples ?? 0)))),
        samples / hottest,
      ),
      h("span", targets.has(address) ? "gutter target" : "gutter", address.slice(2)),
      remarkBadge(
        row,
        instruction.remarks.map((index) => remarks[index]),
      ),
      h("code", { title: instruction.text }, highlightInstruction(instruction.text), follow),
      h("span", { className: "from", title: lines.map(place).join(" < ") }, from),
    );
    row.dataset.line = lineKey(line);
    rows.push(row);
    body.push(row);
  });
  const title = h(
    "h3",
    { title: hotspot.function },
    counted(instructions.length, "instruction"),
    h("span", "faint", `in ${hotspot.display}`),
  );
  const pane = h(
    "div",
    { className: "scroll pane code", tabIndex: 0, ariaLabel: "Instructions" },
    h("section", "", title, body),
  );
  return { pane, rows };
}
