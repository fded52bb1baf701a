/** @import { Backend, Overview, State } from "./types" */
/** @import { View } from "./detail.js" */
import { openArchive } from "./archive.js";
import { connectControls, showControls, showFacets } from "./controls.js";
import { hotspotView, recordView } from "./detail.js";
import { byId, fill, reveal } from "./dom.js";
import { explanationView } from "./explanation.js";
import { hotspotList, recordList } from "./lists.js";
import { showOverview } from "./overview.js";
import { server } from "./server.js";
import { readState } from "./state.js";

/** Brings the page in line with a state, and redraws only the parts that differ. */
class Viewer {
  #list = byId("list", HTMLElement);
  #detail = byId("detail", HTMLElement);
  #listKey = "";
  #detailKey = "";
  /** @type {View | undefined} */
  #view;

  /**
   * @param {Backend} backend
   * @param {Overview} overview
   */
  constructor(backend, overview) {
    this.backend = backend;
    this.overview = overview;
  }

  /** @param {State} state */
  async show(state) {
    showControls(state);
    await this.#showList(state);
    const first = this.#list.querySelector(".item")?.getAttribute("data-key");
    const key = (state.view === "remarks" ? state.record : state.rank) || first || "";
    this.#markCurrent(state, key);
    await this.#showDetail(state, key);
    await this.#showExplanation(state.kind);
  }

  /** Draws anew a view that lacked its remarks. */
  async complete() {
    if (!this.#view?.partial) return;
    this.#detailKey = "";
    await this.show(readState());
  }

  /** @param {State} state */
  async #showList(state) {
    const { backend, overview } = this;
    const key = JSON.stringify([state.view, state.text, state.outcome, state.tag, state.pass, state.skip]);
    if (key === this.#listKey) return;
    fill(
      this.#list,
      state.view === "remarks"
        ? recordList(await backend.records(state), state, overview, backend)
        : hotspotList(await backend.hotspots(state), state, overview),
    );
    this.#listKey = key;
  }

  /**
   * @param {State} state
   * @param {string} key
   */
  #markCurrent(state, key) {
    for (const link of document.querySelectorAll("[data-key]")) {
      const inView = state.view !== "remarks" || this.#list.contains(link);
      link.ariaCurrent = inView && link.getAttribute("data-key") === key ? "true" : null;
    }
    if (`${state.view} ${key}` !== this.#detailKey) reveal(this.#list.querySelector("[aria-current]"));
  }

  /**
   * @param {State} state
   * @param {string} key
   */
  async #showDetail(state, key) {
    const { backend, overview } = this;
    if (`${state.view} ${key}` === this.#detailKey && this.#view?.select(state.at)) return;
    this.#view = undefined;
    try {
      if (key && state.view === "remarks") this.#view = await recordView(backend, await backend.record(key), state.at);
      else if (key) this.#view = await hotspotView(backend, await backend.detail(key), overview, state.at);
    } finally {
      fill(this.#detail, this.#view?.elements);
    }
    this.#view?.select(state.at);
    this.#detailKey = `${state.view} ${key}`;
  }

  /** @param {string} kind */
  async #showExplanation(kind) {
    const dialog = byId("explanation", HTMLDialogElement);
    if (kind) fill(dialog, explanationView(await this.backend.explain(kind))).showModal();
    else dialog.close();
  }
}

/** @param {unknown} error undefined once all is well */
function showFailure(error) {
  const banner = byId("failure", HTMLElement);
  banner.hidden = !error;
  fill(banner, error instanceof Error && error.message);
}

async function start() {
  const encoded = document.getElementById("archive")?.textContent;
  const backend = encoded ? await openArchive(encoded) : server;
  const overview = await backend.overview();
  document.title = `${overview.title} · whyopt`;
  fill(byId("title", HTMLElement), overview.title);
  showOverview(byId("overview", HTMLElement), overview);
  connectControls();

  // One state is drawn at a time, and always the latest, so a slow answer never lands on a newer page.
  const viewer = new Viewer(backend, overview);
  let drawing = Promise.resolve();
  const draw = () => {
    drawing = drawing.then(async () => {
      document.body.ariaBusy = "true";
      await viewer.show(readState()).then(showFailure, showFailure);
      document.body.ariaBusy = "false";
    });
  };
  addEventListener("hashchange", draw);
  draw();
  // Counting reads every record, so the first page does not wait for it.
  await drawing;
  showFacets(await backend.facets());
  drawing = drawing.then(() => viewer.complete()).catch(showFailure);
  await drawing;
  document.body.dataset.ready = "true";
}

addEventListener("unhandledrejection", (event) => showFailure(event.reason));
start();
