/** @import { Facets, Filter, Finding, Hotspot, Location, Row } from "./types" */

// Filters select here as filter.go has them do on the server.

/**
 * @typedef {object} Candidate What a filter looks at in a row of a list.
 * @property {string} text all that it shows, folded
 * @property {string[]} function
 * @property {string[]} file
 * @property {string[]} outcome
 * @property {string[]} tag
 * @property {string[]} pass
 */

export const choiceFilters = /** @type {const} */ (["outcome", "tag", "pass"]);
export const nameFilters = /** @type {const} */ (["function", "file"]);

const mostSuggested = 200;

/** @param {string} text */
function folded(text) {
  return text.replaceAll("`", "").toLowerCase();
}

/**
 * Returns a test of whether a text has all the words of a search.
 * @param {string} search
 */
export function searchFor(search) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  return (/** @type {string[]} */ ...texts) => {
    const all = words.length ? folded(texts.join("\n")) : "";
    return words.every((word) => all.includes(word));
  };
}

/** @param {Filter} filter */
export function narrows(filter) {
  return Boolean(folded(filter.text + filter.function + filter.file).trim() || choiceFilters.some((n) => filter[n]));
}

/**
 * Returns a function that names the filters which a candidate does not meet.
 * @param {Filter} filter
 */
export function failures(filter) {
  const inText = searchFor(filter.text);
  const inNames = { function: searchFor(filter.function), file: searchFor(filter.file) };
  return (/** @type {Candidate} */ candidate) => [
    ...(inText(candidate.text) ? [] : ["text"]),
    ...nameFilters.filter((name) => !inNames[name](...candidate[name])),
    ...choiceFilters.filter((name) => filter[name] && !candidate[name].includes(filter[name])),
  ];
}

/** @param {Location} location */
function spelt(location) {
  return `${location.file}:${location.line}${location.column ? `:${location.column}` : ""}`;
}

/**
 * @param {Hotspot} hotspot
 * @param {Finding | undefined} finding
 * @returns {Candidate}
 */
export function findingCandidate(hotspot, finding) {
  const places = [hotspot.location, finding?.location, ...hotspot.inlined_at].flatMap((at) => (at?.line ? [at] : []));
  const names = [hotspot.frame, hotspot.display];
  return {
    text: [...names, hotspot.bound, finding?.message, finding?.kind, ...places.map(spelt)].join("\n"),
    function: names,
    file: places.map((at) => at.file),
    outcome: finding ? [finding.outcome] : [],
    tag: finding?.tags ?? [],
    pass: finding?.passes ?? [],
  };
}

/**
 * @param {Row} row
 * @param {string[]} tags
 * @returns {Candidate}
 */
export function rowCandidate(row, tags) {
  const places = [...(row.location ? [row.location] : []), ...row.inlined_at];
  return {
    text: [row.message, row.kind, row.pass, row.function, row.host, row.within, ...places.map(spelt)].join("\n"),
    function: [row.function, row.host],
    file: row.location ? [row.location.file] : [],
    outcome: [row.outcome],
    tag: tags,
    pass: [row.pass],
  };
}

/**
 * Counts, for each value of a filter, the rows that it would select with the others as they are.
 * @param {Candidate[][]} rows a row is selected if one of its candidates is
 * @param {Filter} filter
 * @returns {Facets}
 */
export function countFacets(rows, filter) {
  const test = failures(filter);
  const failed = rows.map((candidates) => candidates.map(test));
  /** @param {keyof Facets} name */
  const count = (name) => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    rows.forEach((candidates, i) => {
      const values = candidates.flatMap((each, j) => (failed[i][j].every((n) => n === name) ? each[name] : []));
      for (const value of new Set(values)) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    });
    const most = name === "function" || name === "file" ? mostSuggested : Infinity;
    return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a).slice(0, most));
  };
  return {
    outcome: count("outcome"),
    tag: count("tag"),
    pass: count("pass"),
    function: count("function"),
    file: count("file"),
  };
}
