/** @import { Archive, Backend, Filter, Hotspot, Location, Row } from "./types" */

const seeServe = "To keep this file small, it holds only the hottest code. whyopt serve shows all.";

/** How far from a record the others of its file are shown with it. The server has the same limit. */
export const nearLines = 30;

/**
 * Answers from the data of a single-file export. Its filters select as the server's do.
 * @param {string} encoded gzipped JSON, in base64
 * @returns {Promise<Backend>}
 */
export async function openArchive(encoded) {
  const bytes = Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0));
  /** @type {Archive} */
  const archive = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const rows = unpackRows(archive);
  const sources = new Map(Object.entries(archive.sources));
  const kinds = new Map(Object.entries(archive.kinds));

  /**
   * @template T
   * @param {T[]} all
   * @param {number} skip
   */
  const page = (all, skip) => ({ total: all.length, rows: all.slice(skip, skip + archive.overview.page_size) });

  return {
    overview: async () => archive.overview,
    facets: async () => archive.facets,
    hotspots: async (filter) => page(selectHotspots(archive.hotspots, filter), Number(filter.skip)),
    detail: async (rank) => {
      const detail = archive.details[Number(rank)] ?? {
        copies: [],
        instructions: [],
        remarks: [],
        notices: [seeServe],
      };
      return { ...detail, hotspot: present(detail.hotspot ?? archive.hotspots[Number(rank) - 1], `hotspot ${rank}`) };
    },
    records: async (filter) => {
      /** @param {Row} row */
      const selected = (row) =>
        matches(filter, row.outcome, kinds.get(row.kind)?.tags ?? [], [row.pass]) &&
        mentions(filter, [row.message, row.kind, row.function, spelt(row.location)]);
      return page(rows.filter(narrows(filter) ? selected : (row) => !row.parent), Number(filter.skip));
    },
    children: async (parent, skip) =>
      page(
        rows.filter((row) => row.parent === parent),
        skip,
      ),
    record: async (number) => {
      const row = present(
        rows.find((each) => each.number === Number(number)),
        `remark ${number}`,
      );
      const { file, line = 0 } = row.location ?? {};
      const near = rows.filter(({ location: at }) => at && at.file === file && Math.abs(at.line - line) <= nearLines);
      return { row, nearby: { total: near.length, rows: near } };
    },
    source: async (file) => sources.get(file) ?? { lines: [], problem: seeServe },
    explain: async (kind) => present(kinds.get(kind), `kind ${kind}`),
  };
}

/**
 * @template T
 * @param {T | undefined} value
 * @param {string} name
 */
function present(value, name) {
  if (value === undefined) throw new Error(`This file has no ${name}. ${seeServe}`);
  return value;
}

/**
 * @param {Archive} archive
 * @returns {Row[]}
 */
function unpackRows({ strings, columns: c }) {
  return c.number.map((number, i) => ({
    number,
    parent: c.parent[i],
    children: c.children[i],
    kind: strings[c.kind[i]],
    pass: strings[c.pass[i]],
    outcome: strings[c.outcome[i]],
    message: strings[c.message[i]],
    function: strings[c.function[i]],
    location: c.line[i] ? { file: strings[c.file[i]], line: c.line[i], column: c.column[i] } : undefined,
    rank: c.rank[i],
    superseded: c.superseded[i] > 0,
  }));
}

/**
 * @param {Hotspot[]} hotspots
 * @param {Filter} filter
 */
function selectHotspots(hotspots, filter) {
  if (!narrows(filter)) return hotspots;
  return hotspots.flatMap((hotspot) => {
    const about = [spelt(hotspot.location), hotspot.display, hotspot.frame];
    const findings = hotspot.findings.filter(
      (f) =>
        matches(filter, f.outcome, f.tags, f.passes) &&
        mentions(filter, [f.message, f.kind, spelt(f.location), ...about]),
    );
    return findings.length ? [{ ...hotspot, findings }] : [];
  });
}

/** @param {Filter} filter */
export function narrows(filter) {
  return Boolean(filter.text || filter.outcome || filter.tag || filter.pass);
}

/**
 * @param {Filter} filter
 * @param {string} outcome
 * @param {string[]} tags
 * @param {string[]} passes
 */
function matches(filter, outcome, tags, passes) {
  return (
    (!filter.outcome || filter.outcome === outcome) &&
    (!filter.tag || tags.includes(filter.tag)) &&
    (!filter.pass || passes.includes(filter.pass))
  );
}

/**
 * @param {Filter} filter
 * @param {string[]} texts
 */
function mentions(filter, texts) {
  return texts.some((text) => text.toLowerCase().includes(filter.text.toLowerCase()));
}

/** @param {Location | undefined} location */
function spelt(location) {
  return location ? `${location.file}:${location.line}${location.column ? `:${location.column}` : ""}` : "";
}
