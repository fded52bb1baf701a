/** @import { AnnotatedRemark, Annotation, Backend, FunctionRef, Location, Range } from "./types" */
/** @import { Span } from "./rows.js" */
import { known, lineKey } from "./format.js";
import { leading } from "./pane.js";
import { joinSpans } from "./rows.js";

/**
 * Returns the indices in spans.
 * @param {Span[]} spans
 */
export function indicesIn(spans) {
  return joinSpans(spans).flatMap(([first, end]) => Array.from({ length: end - first }, (_, i) => first + i));
}

/** @type {{key: string, listing: Listing | undefined} | undefined} */
let lastRead;

/**
 * Reads a function's code. The last is kept, since a reader goes from remark to remark in one.
 * @param {Backend} backend
 * @param {FunctionRef | undefined} of
 */
export async function readListing(backend, of) {
  if (!of) return undefined;
  const key = `${of.address} ${of.binary}`;
  if (lastRead?.key !== key) {
    const code = await backend.code(of);
    lastRead = { key, listing: code && new Listing(code) };
  }
  return lastRead.listing;
}

/** Looks up the parts of a function's annotation by instruction. */
export class Listing {
  #addresses;
  /** @type {Location[][]} the call sites that lead to each frame, by its ID */
  #sites = [[]];
  /** @type {Map<string, number[]>} */
  #byLine = new Map();

  /** @param {Annotation} code */
  constructor(code) {
    this.code = code;
    this.#addresses = code.instructions.map((instruction) => BigInt(instruction.address));
    for (const { parent, call_site } of code.frames) {
      this.#sites.push(parent ? [...known([call_site]), ...this.#sites[parent]] : []);
    }
    for (const i of code.instructions.keys()) {
      for (const key of new Set(this.linesOf(i).map(lineKey))) {
        if (this.#byLine.has(key)) this.#byLine.get(key)?.push(i);
        else this.#byLine.set(key, [i]);
      }
    }
  }

  /**
   * Returns an instruction's line, and then the calls that lead to it.
   * @param {number} i
   * @param {Location[]} outer calls to leave out, if they are the outermost
   */
  linesOf(i, outer = []) {
    const { line, frame } = this.code.instructions[i];
    const sites = this.#sites[frame];
    const inner = sites.length - outer.length;
    const isWithin = inner >= 0 && outer.every((site, j) => lineKey(site) === lineKey(sites[inner + j]));
    return [...(line ? [this.code.lines[line - 1].location] : []), ...(isWithin ? sites.slice(0, inner) : sites)];
  }

  /**
   * Returns the instructions that come from a line, or from calls inlined there.
   * @param {string} key
   */
  onLine(key) {
    return this.#byLine.get(key) ?? [];
  }

  /** @param {string} address */
  indexOf(address) {
    const sought = BigInt(address);
    return leading(this.#addresses, (each) => each < sought);
  }

  /**
   * Returns the instructions that start in the ranges.
   * @param {Range[]} ranges
   * @returns {Span[]}
   */
  spansOf(ranges) {
    return joinSpans(ranges.map(([start, end]) => [this.indexOf(start), this.indexOf(end)]));
  }

  /**
   * Returns the remarks about a loop, an inlined call or a run of instructions that starts with one.
   * @param {number} i
   * @returns {AnnotatedRemark[]}
   */
  remarksAt(i) {
    const { address, loop, remarks = [] } = this.code.instructions[i];
    const around = loop ? this.code.loops[loop - 1] : undefined;
    const starting = remarks.filter((id) => !this.code.instructions[i - 1]?.remarks?.includes(id));
    return [...(around?.header === address ? around.remarks : []), ...starting].map((id) => this.code.remarks[id - 1]);
  }

  /** @param {number[]} indices */
  samplesOf(indices) {
    return indices.reduce((sum, i) => sum + this.code.instructions[i].samples, 0);
  }

  /**
   * Returns the first of the instructions that has the most samples.
   * @param {number[]} indices
   */
  hottestOf(indices) {
    const { instructions } = this.code;
    return indices.reduce((best, i) => (instructions[i].samples > instructions[best].samples ? i : best), indices[0]);
  }

  /**
   * Returns, for each line that some instructions come from, its part of their samples.
   * @param {number[]} indices
   * @param {Location[]} outer as for linesOf
   */
  heatOf(indices, outer) {
    const total = this.samplesOf(indices) || 1;
    /** @type {Map<string, number>} */
    const heat = new Map();
    for (const i of indices) {
      for (const key of new Set(this.linesOf(i, outer).map(lineKey))) {
        heat.set(key, (heat.get(key) ?? 0) + this.code.instructions[i].samples / total);
      }
    }
    return heat;
  }
}
