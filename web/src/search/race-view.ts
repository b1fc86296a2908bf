/** The pictures, counts and findings of the searches that have ended, and the progress of the rest. */

import { button, element } from "../dom";
import { renderMessage } from "../message";
import type { SearchHost } from "./host";
import type { Entrant } from "./race";
import { borrowings, countsTable, findings, list, notice } from "./report";
import { Results } from "./solver";
import { hasNoHeuristic, mountViewer, type Viewer } from "./viewer";

const COUNTED = "Your searches are counted from outside, by their calls of successors. Averages also counts the nodes maintained.";
const NO_HEURISTIC = "Your h is 0 everywhere, so gbfs and a* have nothing to steer by. Try the Manhattan distance, and watch them change.";

/** The results of `entrants`, as those of one run. */
function joined(entrants: Entrant[]): Results {
  const all = new Results();
  for (const { results } of entrants) {
    all.outcomes.push(...results.outcomes);
    all.replays.push(...results.replays);
    all.failed.push(...results.failed);
    if (results.load.length > 0) all.load = results.load;
    for (const message of results.messages) all.note(message);
  }
  return all;
}

function describeProgress({ name, state, isSlow, seconds, entered, results }: Entrant): string | null {
  if (results.wasStopped) return `${name} was stopped before it ended`;
  if (state === "paused") return `${name} is paused`;
  if (state !== "running") return null;
  const count = entered === null ? "" : `, with ${entered.toLocaleString("en")} entered`;
  return isSlow ? `${name} has not ended after ${seconds} s${count}` : `${name} is running`;
}

export class RaceView {
  readonly element = element("div", { class: "search-output" });
  #host: SearchHost;
  #viewer: Viewer | null = null;
  #progress = element("div", { class: "search-notes search-progress" });
  /** A row for each search that has one. It is kept, so that its link can be pressed while its words change. */
  #rows = new Map<Entrant, { row: HTMLElement; words: Text; link: HTMLElement }>();

  constructor(host: SearchHost) {
    this.#host = host;
  }

  /** Shows only `notes`. */
  clear(...notes: HTMLElement[]): void {
    this.#viewer?.destroy();
    this.#viewer = null;
    this.#rows.clear();
    this.#progress.replaceChildren();
    this.element.replaceChildren(this.#progress, element("div", { class: "search-notes" }, ...notes));
  }

  messages({ messages }: Results): HTMLElement[] {
    return messages.map((message) => renderMessage(message, (place) => this.#host.reveal(place)));
  }

  showProgress(entrants: Entrant[]): void {
    for (const entrant of entrants) {
      const text = describeProgress(entrant);
      if (text === null) {
        this.#rows.get(entrant)?.row.remove();
        continue;
      }
      const { row, words, link } = this.#rows.get(entrant) ?? this.#addRow(entrant);
      const place = entrant.results.messages.findLast(({ severity }) => severity === "stop")?.place ?? entrant.place;
      entrant.place = place;
      words.data = place ? `${text}, at ` : `${text}.`;
      link.textContent = place && `${place.file}:${place.line}`;
      link.hidden = !place;
      row.classList.toggle("warning", entrant.isSlow || entrant.results.wasStopped);
    }
  }

  showResults(entrants: Entrant[]): void {
    const ended = entrants.filter(({ state }) => state === "ended");
    const [all, own] = [joined(ended), joined(ended.filter(({ job }) => job.isOwn))];
    const found = findings(own.outcomes);
    const counts = all.outcomes.length > 0 ? [countsTable(all.outcomes)] : [];
    if (all.outcomes.some(({ maintained }) => maintained === null)) counts.push(element("p", { class: "search-help muted" }, COUNTED));
    // One error that stops them all is the maze's or a file's, and no search's.
    const isShared = all.outcomes.length === 0 && all.messages.length === 1;
    const errors = all.failed.length > 0 && !isShared ? [notice("error", `${list.format(all.failed)} ended in an error.`)] : [];
    const details = element("div", { class: "search-notes", tabindex: "-1" }, ...counts, ...found, ...errors, ...this.messages(all));
    const before = own.outcomes.length > 0 ? borrowings(own.outcomes, own.load) : [];
    const isInformed = own.outcomes.some(({ algorithm }) => algorithm === "gbfs" || algorithm === "a*");
    if (isInformed && own.replays.every(hasNoHeuristic)) before.push(notice("plain", NO_HEURISTIC));
    // The pictures fill the pane, so what is beneath them needs a word above.
    const headlines = [
      own.failed.length > 0 && `An error in ${own.failed.join(", ")}.`,
      found.length > 0 && `${found.length === 1 ? "A fault was" : `${found.length} faults were`} found in your answers.`,
    ].filter((line) => line !== false);
    if (all.replays.length > 0 && headlines.length > 0) {
      const jump = button("See below", () => (details.focus(), details.scrollIntoView()), { class: "link" });
      before.unshift(notice(own.failed.length > 0 ? "error" : "warning", `${headlines.join(" ")} `, jump));
    }
    const stage = element("div", { class: "search-stage" });
    this.#viewer?.destroy();
    this.element.replaceChildren(this.#progress, element("div", { class: "search-notes" }, ...before), stage, details);
    this.#viewer = all.replays.length > 0 ? mountViewer(stage, all.replays) : null;
    this.showProgress(entrants);
  }

  #addRow(entrant: Entrant): { row: HTMLElement; words: Text; link: HTMLElement } {
    const words = new Text();
    const link = button("", () => entrant.place && this.#host.reveal(entrant.place), { class: "link" });
    const parts = { row: notice("plain", words, link), words, link };
    this.#rows.set(entrant, parts);
    this.#progress.append(parts.row);
    return parts;
  }
}
