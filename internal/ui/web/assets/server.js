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
function filterParameters({ text, outcome, tag, pass, skip }) {
  return { text, outcome, tag, pass, skip };
}

/** @type {Backend} */
export const server = {
  overview: () => ask("overview"),
  facets: () => ask("facets"),
  hotspots: (filter) => ask("hotspots", filterParameters(filter)),
  detail: (rank) => ask("hotspot", { rank }),
  records: (filter) => ask("records", filterParameters(filter)),
  children: (parent, skip) => ask("children", { parent: String(parent), skip: String(skip) }),
  record: (number) => ask("record", { number }),
  source: (file) => ask("source", { file }),
  explain: (kind) => ask("kind", { name: kind }),
};
