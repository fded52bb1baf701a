/** @import { Location } from "./types" */

/** @param {number} n */
export function thousands(n) {
  return n.toLocaleString("en-US");
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function counted(n, noun) {
  return `${thousands(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/** @param {string} file */
export function baseName(file) {
  return file.slice(file.search(/[^/\\]*$/));
}

/**
 * Returns NAME:LINE, for reading.
 * @param {Location | undefined} location
 */
export function place(location) {
  return location ? `${baseName(location.file)}:${location.line}` : "";
}

/**
 * Returns PATH:LINE, which identifies a line.
 * @param {{file: string, line: number} | undefined} location
 */
export function lineKey(location) {
  return location ? `${location.file}:${location.line}` : "";
}

/**
 * The inverse of lineKey.
 * @param {string} key
 * @returns {Location | undefined}
 */
export function parseLineKey(key) {
  const match = /^(.+):(\d+)$/s.exec(key);
  return match ? { file: match[1], line: Number(match[2]), column: 0 } : undefined;
}

/**
 * Returns the class that colours an outcome. Outcomes come from inputs, and are an open set.
 * @param {string | undefined} outcome
 */
export function tone(outcome) {
  return outcome && ["passed", "missed", "failed", "analysis"].includes(outcome) ? outcome : "silent";
}

/**
 * Returns the locations that name a line.
 * @param {(Location | undefined)[]} locations
 * @returns {Location[]}
 */
export function known(locations) {
  return locations.flatMap((location) => (location?.line ? [location] : []));
}

/**
 * Tells where code was inlined, outermost last. A column is given, since a line may have several calls.
 * @param {Location[]} sites
 * @param {string} host the function that holds the code
 */
export function inlining(sites, host) {
  const chain = known(sites).map((site, i, all) => {
    const file = site.file === all[i - 1]?.file ? "" : baseName(site.file);
    return `${file}:${site.line}${site.column ? `:${site.column}` : ""}`;
  });
  return [chain.length && `inlined at ${chain.join(" ‹ ")}`, host && `in ${host}`].filter(Boolean).join(" ");
}

const boundPhrases = new Map([
  ["memory", "waits for memory"],
  ["branch", "waits for mispredicted branches"],
  ["latency", "waits for a chain of results"],
  ["throughput", "limited by throughput"],
  ["call", "spends its time making calls"],
  ["library", "spends its time in a library"],
  ["contention", "waits for other threads"],
]);

export const knownBounds = [...boundPhrases.keys()];

/** @param {string | undefined} bound */
export function boundPhrase(bound) {
  return boundPhrases.get(bound ?? "");
}

/** @param {string | undefined} bound */
export function boundClass(bound) {
  return `bound-${boundPhrase(bound) ? bound : "unknown"}`;
}
