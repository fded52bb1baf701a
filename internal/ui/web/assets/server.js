/** @import { Backend, Filter } from "./types" */

/**
 * @param {string} route
 * @param {Record<string, string>} parameters
 */
async function ask(route, parameters = {}) {
  const response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`).catch(() => {
    throw new Error("The server does not answer. Is whyopt serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {Filter} filter */
function filterParameters({ text, function: name, file, outcome, tag, pass, skip }) {
  return { text, function: name, file, outcome, tag, pass, skip };
}

/** @type {Backend} */
export const server = {
  overview: () => ask("overview"),
  hotspots: (filter) => ask("hotspots", filterParameters(filter)),
  hotspotFacets: (filter) => ask("hotspot-facets", filterParameters(filter)),
  detail: (rank) => ask("detail", { rank }),
  code: ({ binary, address }) => ask("code", { binary, address }),
  records: (filter) => ask("records", filterParameters(filter)),
  recordFacets: (filter) => ask("facets", filterParameters(filter)),
  children: (parent, skip) => ask("children", { parent: String(parent), skip: String(skip) }),
  record: (number) => ask("remark", { number }),
  files: (filter) => ask("files", filterParameters(filter)),
  lines: (path, filter) => ask("lines", { path, ...filterParameters(filter) }),
  line: (path, line, filter) => ask("line", { path, line: String(line), ...filterParameters(filter) }),
  source: (file) => ask("source", { file }),
  stacks: () => ask("stacks"),
  explain: (kind) => ask("kind", { name: kind }),
};
