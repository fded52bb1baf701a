/** @import { Finding, Location, State, Suggestion } from "./types" */
/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";
import { boundClass, boundPhrase, counted, known, lineKey, place, tone } from "./format.js";
import { hintFrame } from "./pane.js";
import { go, leadsTo, noChoice } from "./state.js";

/**
 * A link that shows a line in the source pane.
 * @param {Location | undefined} location
 */
export function jump(location) {
  if (!location?.line) return undefined;
  const key = lineKey(location);
  return leadsTo(h("a", { className: "place", title: key }, place(location)), { at: key, pick: "" });
}

/**
 * A link to a kind's explanation.
 * @param {string} kind
 */
export function kindLink(kind) {
  return leadsTo(h("a", { className: "kind", title: "What does this mean?" }, kind), { kind }, true);
}

/**
 * A mark whose shape, as well as its colour, tells the outcome.
 * @param {string | undefined} outcome
 */
export function mark(outcome) {
  return h("span", { className: `mark ${tone(outcome)}`, title: outcome ?? "no finding" });
}

/**
 * The catalog's prose marks code with backquotes.
 * @param {string} text
 */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? h("code", "quoted", piece) : piece));
}

/**
 * Names what a hotspot waits for, if that is known.
 * @param {string} bound
 */
export function boundChip(bound, label = boundPhrase(bound)) {
  return boundPhrase(bound) && h("span", { className: `chip ${boundClass(bound)}`, title: boundPhrase(bound) }, label);
}

const evidenceMeanings = new Map([
  ["counted", "from the processor's or a simulator's counters"],
  ["stepped", "from bursts of single steps"],
  ["sampled", "from samples"],
  ["static", "from the code alone"],
]);

/** @param {Finding} finding */
function gain({ saves, evidence }) {
  const title = "The most that mending this could save, as a part of the hotspot's time";
  return [
    saves >= 0.005 && h("span", { className: "saves", title }, `saves up to ${Math.round(100 * saves)}%`),
    evidence && h("span", { className: "evidence", title: evidenceMeanings.get(evidence) ?? "" }, evidence),
  ];
}

/**
 * Shows a finding. Its notes and suggestions fold under its headline.
 * @param {Finding} finding
 * @param {boolean} open
 * @param {boolean} roomy
 */
export function findingCard(finding, open, roomy) {
  const notes = finding.notes.map((note) =>
    h("p", "note", h("b", "", "note"), h("span", "", withCode(note.message), " ", jump(note.location))),
  );
  const suggestions = finding.suggestions.map(suggestionLine);
  const folded = [...notes.splice(roomy ? 3 : 1), ...suggestions.splice(roomy ? 2 : 1)];
  const repeats = finding.repeats && h("span", "faint", ` and ${finding.repeats} more like it`);
  const headline = [
    h("p", "", h("strong", "", withCode(finding.message)), repeats, " ", jump(finding.location)),
    h("span", "aside", gain(finding), kindLink(finding.kind)),
  ];
  const className = `finding ${tone(finding.outcome)}`;
  if (!notes.length && !suggestions.length) return h("article", className, h("header", "headline", headline));
  return h(
    "details",
    { className, open },
    h("summary", "headline", headline),
    notes,
    suggestions,
    folded.length > 1 ? h("details", "", h("summary", "", `${folded.length} more`), folded) : folded,
  );
}

/** @param {Suggestion} suggestion */
function suggestionLine({ message, flags, assumes }) {
  const unnamed = flags.filter((flag) => !message.includes(flag)).flatMap((flag) => [" ", h("code", "quoted", flag)]);
  const assumption = assumes && h("span", "faint", withCode(` (assumes ${assumes})`));
  return h("p", "suggestion", h("b", "", "try"), h("span", "", withCode(message), unnamed, assumption));
}

/**
 * Holds the cards above the panes, and says when some are out of sight.
 * @param {Child[]} cards
 */
export function findingsBox(cards) {
  const box = h("div", "findings", h("div", "", cards));
  const below = () => {
    const { bottom } = box.getBoundingClientRect();
    const hidden = [...box.querySelectorAll(".headline")].filter(
      (each) => each.checkVisibility() && each.getBoundingClientRect().top + 12 > bottom,
    );
    if (hidden.length) return counted(hidden.length, "more finding");
    return box.scrollHeight - box.scrollTop - box.clientHeight > 4 ? "more" : "";
  };
  return hintFrame(
    box,
    () => [box.scrollTop > 4 ? "more" : "", below()],
    (direction) => box.scrollBy({ top: direction * box.clientHeight * 0.7 }),
  ).element;
}

/**
 * Links to the calls through which code was inlined.
 * @param {Location[]} sites
 * @param {string} host
 */
export function inlinedAt(sites, host) {
  const chain = known(sites).flatMap((site, i) => [i ? " ‹ " : ", inlined at ", jump(site)]);
  return chain.length ? [...chain, host && ` in ${host}`] : [];
}

/**
 * Offers the copies of a hotspot or a record.
 * @param {{value: string, label: string, address?: string}[]} copies an address is shown where labels are alike
 * @param {string} selected
 * @param {(value: string) => Partial<State>} change
 */
export function copySelector(copies, selected, change) {
  const alike = Map.groupBy(copies, (copy) => copy.label);
  const options = copies.map(({ value, label, address }) => {
    const text = address && alike.get(label)?.length !== 1 ? `${label} · at ${address}` : label;
    return h("option", { value, selected: value === selected }, text);
  });
  const select = h("select", { id: "copy" }, options);
  select.addEventListener("change", () => go({ ...noChoice, ...change(select.value) }));
  return h("label", "copies faint", `${copies.length} copies`, select);
}
