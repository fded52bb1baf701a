/** @import { Archive, Backend, FileRow, Filter, Hotspot, Location, RecordCopy, Row } from "./types" */
/** @import { Candidate } from "./filter.js" */
import { countFacets, failures, findingCandidate, narrows, rowCandidate, searchFor } from "./filter.js";

export const seeServe = "To keep this file small, it holds only the hottest code. whyopt serve shows all.";

/** @param {string} encoded gzipped JSON, in base64 */
function unzip(encoded) {
  const bytes = Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Answers from the data of a single-file export.
 * @param {string} encoded
 * @returns {Promise<Backend>}
 */
export async function openArchive(encoded) {
  /** @type {Archive} */
  const archive = await unzip(encoded);
  const { rows, copiesAt } = unpackRows(archive);
  const positions = new Map(rows.map((row, i) => [row.number, i]));
  const sources = new Map(Object.entries(archive.sources));
  const kinds = new Map(Object.entries(archive.kinds));
  const heat = new Map(Object.entries(archive.heat));
  const byFile = Map.groupBy(rows, (row) => row.location?.file);

  /** @param {Row} row */
  const candidateOf = (row) => rowCandidate(row, kinds.get(row.kind)?.tags ?? []);
  /**
   * @param {Row[] | undefined} some
   * @param {Filter} filter
   */
  const select = (some, filter) => {
    const test = failures(filter);
    return (narrows(filter) ? some?.filter((row) => !test(candidateOf(row)).length) : some) ?? [];
  };
  /**
   * @template T
   * @param {T[]} all
   * @param {number | string} skip
   */
  const page = (all, skip) => ({
    total: all.length,
    rows: all.slice(Number(skip), Number(skip) + archive.overview.page_size),
  });
  /** @param {number} parent */
  const nestedIn = (parent) => rows.filter((row) => row.parent === parent);

  return {
    overview: async () => archive.overview,
    hotspots: async (filter) => page(selectHotspots(archive.hotspots, filter), filter.skip),
    hotspotFacets: async (filter) => countFacets(archive.hotspots.map(hotspotCandidates), filter),
    detail: async (rank) => {
      const detail = archive.details[Number(rank)] ?? { copies: [], untied: [], notices: [seeServe] };
      return { ...detail, hotspot: present(detail.hotspot ?? archive.hotspots[Number(rank) - 1], `hotspot ${rank}`) };
    },
    code: async ({ binary, address }) => {
      const packed = archive.code[`${address} ${binary}`];
      return packed ? unzip(packed) : undefined;
    },
    records: async (filter) => page(narrows(filter) ? select(rows, filter) : nestedIn(0), filter.skip),
    recordFacets: async (filter) =>
      countFacets(
        rows.map((row) => [candidateOf(row)]),
        filter,
      ),
    children: async (parent, skip) => page(nestedIn(parent), skip),
    record: async (number) => {
      const at = present(positions.get(Number(number)), `remark ${number}`);
      const ancestors = [];
      for (let row = rows[at]; row.parent; ancestors.unshift(row)) row = rows[positions.get(row.parent) ?? 0];
      return { row: rows[at], copies: copiesAt(at), ancestors };
    },
    files: async (filter) => {
      const byName = !narrows({ ...filter, text: "", file: "" });
      const paths = [...new Set([...byFile.keys(), ...heat.keys()])].flatMap((path) => (path ? [path] : []));
      const all = paths
        .map((path) => ({
          path,
          samples: heat.get(path)?.samples ?? 0,
          remarks: select(byFile.get(path), filter).length,
        }))
        .filter(({ path, remarks }) => remarks || (byName && searchFor(`${filter.text} ${filter.file}`)(path)));
      return page(all.sort(hottestFileFirst), filter.skip);
    },
    lines: async (path, filter) => {
      const samples = heat.get(path)?.lines ?? {};
      const onLine = Map.groupBy(select(byFile.get(path), filter), (row) => row.location?.line ?? 0);
      const lines = [...new Set([...onLine.keys(), ...Object.keys(samples).map(Number)])].sort((a, b) => a - b);
      return lines.map((line) => {
        const own = onLine.get(line) ?? [];
        const outcomes = own.filter((row) => !row.superseded).map((row) => row.outcome);
        return { line, samples: samples[line] ?? 0, remarks: own.length, outcomes };
      });
    },
    line: async (path, line, filter) => {
      const own = select(byFile.get(path), filter).filter((row) => row.location?.line === line);
      return { total: own.length, rows: own };
    },
    source: async (file) => sources.get(file) ?? { lines: [], problem: seeServe },
    stacks: async () => archive.stacks,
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
 * @param {FileRow} a
 * @param {FileRow} b
 */
function hottestFileFirst(a, b) {
  return b.samples - a.samples || b.remarks - a.remarks || (a.path < b.path ? -1 : 1);
}

/**
 * Is the inverse of packRecords in export_records.go.
 * @param {Archive} archive
 */
function unpackRows({ strings, columns: c, sites, functions, copies }) {
  /** @type {Location[][]} */
  const chains = [];
  for (const [file, line, column, outer] of sites) {
    chains.push(chains.length ? [{ file: strings[file], line, column }, ...chains[outer]] : []);
  }
  /** @type {Row[]} */
  const rows = c.number.map((number, i) => ({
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
    inlined_at: chains[c.inlined_at[i]],
    host: strings[c.host[i]],
    copies: c.copies[i],
    within: strings[c.within[i]],
  }));
  /**
   * @param {number} position
   * @returns {RecordCopy[]}
   */
  const copiesAt = (position) =>
    copies[position].map(([tie, fate, role, chain, rank, superseded, host, ...steps]) => {
      let address = BigInt(functions[host].address);
      const bounds = steps.map((step) => {
        address += BigInt(step);
        return `0x${address.toString(16)}`;
      });
      return {
        tie: strings[tie],
        fate: strings[fate],
        role: strings[role],
        inlined_at: chains[chain],
        rank,
        superseded: superseded > 0,
        function: host ? functions[host] : undefined,
        ranges: bounds.flatMap((start, i) => (i % 2 ? [] : [[start, bounds[i + 1]]])),
      };
    });
  return { rows, copiesAt };
}

/**
 * @param {Hotspot} hotspot
 * @returns {Candidate[]}
 */
function hotspotCandidates(hotspot) {
  return (hotspot.findings.length ? hotspot.findings : [undefined]).map((f) => findingCandidate(hotspot, f));
}

/**
 * @param {Hotspot[]} hotspots
 * @param {Filter} filter
 */
function selectHotspots(hotspots, filter) {
  const test = failures(filter);
  return hotspots.flatMap((hotspot) => {
    const at = hotspotCandidates(hotspot).findIndex((candidate) => !test(candidate).length);
    return at < 0 ? [] : [{ ...hotspot, findings: hotspot.findings.slice(at, at + 1) }];
  });
}
