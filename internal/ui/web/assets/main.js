/** @import { Backend, Overview, State } from "./types" */
/** @import { View } from "./panes.js" */
import { openArchive } from "./archive.js";
import { connectControls, showControls, showFacets } from "./controls.js";
import { byId, fill, reveal } from "./dom.js";
import { explanationView } from "./explanation.js";
import { fileView } from "./fileview.js";
import { flameView } from "./flame.js";
import { hotspotView } from "./hotspotview.js";
import { connectKeys } from "./keys.js";
import { fileList, hotspotList, RecordList, subjectKeys } from "./lists.js";
import { showOverview } from "./overview.js";
import { recordView } from "./recordview.js";
import { server } from "./server.js";
import { filterKey, noFilter, noteTab, readState, watchState } from "./state.js";

/** Brings the page in line with a state, and redraws only the parts that differ. */
class Viewer {
  #list = byId("list", HTMLElement);
  #detail = byId("detail", HTMLElement);
  /** What each part of the page was last drawn from. */
  #drawn = { list: "", detail: "", choice: "", facets: "", kind: "" };
  /** @type {View | undefined} */
  #view;
  /** @type {RecordList | undefined} */
  #records;

  /**
   * @param {Backend} backend
   * @param {Overview} overview
   */
  constructor(backend, overview) {
    this.backend = backend;
    this.overview = overview;
  }

  /**
   * Draws a part, unless it was last drawn from the same.
   * @param {"list" | "detail" | "choice" | "kind"} part
   * @param {string[]} from
   * @param {() => Promise<unknown>} draw
   */
  async #update(part, from, draw) {
    const key = JSON.stringify(from);
    if (this.#drawn[part] === key) return;
    this.#drawn[part] = "";
    await draw();
    this.#drawn[part] = key;
  }

  /**
   * @param {State} state
   * @param {boolean} chosen is set if the chosen place is to be shown even if it has not changed
   */
  async show(state, chosen) {
    const { view } = state;
    await this.#update("list", [view, filterKey(state), state.skip], () => this.#showList(state));
    const first = this.#list.querySelector(".item")?.getAttribute("data-key");
    const key = state[subjectKeys.get(/** @type {""} */ (view)) ?? "rank"] || first || "";
    const subject = [view, key, view === "remarks" ? state.copy : filterKey(state)];
    this.#markCurrent(view, key);
    await this.#update("detail", subject, async () => {
      this.#drawn.choice = "";
      await this.#showDetail(state, key);
      reveal(this.#markCurrent(view, key));
    });
    if (chosen) this.#drawn.choice = "";
    await this.#update("choice", [state.at, state.pick], async () => this.#view?.choose?.(state));
    await this.#update("kind", [state.kind], () => this.#showExplanation(state.kind));
  }

  /**
   * Counts the filters' values for the tab. It may read every record, so no drawing waits for it.
   * @param {State} state
   */
  async count(state) {
    const { backend } = this;
    const key = `${state.view} ${filterKey(state)}`;
    if (key === this.#drawn.facets || state.view === "stacks") return;
    this.#drawn.facets = key;
    const facets = await (state.view ? backend.recordFacets(state) : backend.hotspotFacets(state));
    if (key === this.#drawn.facets) showFacets(facets);
  }

  /** Waits for the remarks that the view lacked, and reports whether it is then to be drawn anew. */
  async awaitRemarks() {
    if (!this.#view?.partial) return false;
    await this.backend.records(noFilter);
    this.#drawn.detail = "";
    return true;
  }

  /** @param {State} state */
  async #showList(state) {
    const { backend, overview } = this;
    const { view } = state;
    const hadFocus = this.#list.contains(document.activeElement);
    this.#records =
      view === "remarks" ? new RecordList(await backend.records(state), state, overview, backend) : undefined;
    if (view === "stacks") fill(this.#list);
    else if (view === "files") fill(this.#list, fileList(await backend.files(state), state, overview));
    else fill(this.#list, this.#records?.elements ?? hotspotList(await backend.hotspots(state), state, overview));
    await this.#records?.open(state, []);
    if (hadFocus) /** @type {HTMLElement | null} */ (this.#list.querySelector(".item"))?.focus();
  }

  /**
   * Marks the subject in the list and the time bar, and makes it the list's one stop for the Tab key.
   * @param {string} view
   * @param {string} key
   */
  #markCurrent(view, key) {
    for (const link of document.querySelectorAll("[data-key]")) {
      link.ariaCurrent = (!view || this.#list.contains(link)) && link.getAttribute("data-key") === key ? "true" : null;
    }
    const current = this.#list.querySelector(".item[aria-current]");
    this.#list.querySelector(".item[tabindex='0']")?.setAttribute("tabindex", "-1");
    (current ?? this.#list.querySelector(".item"))?.setAttribute("tabindex", "0");
    return current;
  }

  /**
   * @param {State} state
   * @param {string} key
   */
  async #viewOf(state, key) {
    const { backend, overview } = this;
    if (state.view === "stacks") return flameView(await backend.stacks(), state);
    if (!key) return undefined;
    if (state.view === "files") return fileView(backend, key, overview, state);
    if (state.view !== "remarks") return hotspotView(backend, await backend.detail(key), overview, state);
    const detail = await backend.record(key);
    await this.#records?.open({ ...state, open: "" }, [...detail.ancestors, detail.row]);
    return recordView(backend, detail, Number(state.copy));
  }

  /**
   * @param {State} state
   * @param {string} key
   */
  async #showDetail(state, key) {
    this.#view = undefined;
    try {
      this.#view = await this.#viewOf(state, key);
    } finally {
      const onCopies = document.activeElement?.id === "copy";
      fill(this.#detail, this.#view?.elements).scrollTop = 0;
      if (onCopies) document.getElementById("copy")?.focus();
    }
    await this.#view?.start?.();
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

  // One state is drawn at a time, and always the latest, so a slow answer never lands on a newer page.
  const viewer = new Viewer(backend, overview);
  let drawing = Promise.resolve();
  let waiting = 0;
  /** @param {boolean} chosen */
  const draw = async (chosen) => {
    noteTab(readState());
    showControls(readState());
    waiting++;
    document.body.ariaBusy = "true";
    drawing = drawing.then(() => viewer.show(readState(), chosen).then(showFailure, showFailure));
    await drawing;
    document.body.ariaBusy = String(--waiting > 0);
    if (waiting) return;
    await viewer.count(readState());
    if (await viewer.awaitRemarks()) await draw(false);
    else document.body.dataset.ready = "true";
  };
  watchState(draw);
  showOverview(byId("overview", HTMLElement), overview);
  connectControls(overview);
  connectKeys();
  await draw(false);
}

addEventListener("unhandledrejection", (event) => showFailure(event.reason));
start();
