/** The page that draws the searches of one problem. */

import { button, element, reasonOf } from "../dom";
import { bar, menu, type Page, Runner, tick, whenShown } from "./controls";
import { Drawing, LARGEST_SIDE } from "./drawing";
import { ENDS_WANTED, endsBar } from "./ends";
import type { SearchHost } from "./host";
import { painter } from "./painter";
import { filesToLoad, freeName, keyOfFile, type Problem, problemsAmong, readUpload } from "./problems";
import { borrowings, countsTable, failures, findings, notice } from "./report";
import { FOUR_SEARCHES, Results, Solver } from "./solver";
import { mountViewer, type Viewer } from "./viewer";

const SEARCHES = [...FOUR_SEARCHES, "dfs", "ids", "ida*"];
const FIRST_PROBLEM = "bundled/medium.lay";
const COUNTED = "Your searches are counted from outside, by their calls of successors. Averages also counts the nodes maintained.";
const SOURCES = { own: "My code", library: "Bundled code", both: "Mine and bundled" };

export class WatchPage implements Page {
  #host: SearchHost;
  #solver: Solver;
  #viewer: Viewer | null = null;
  #ticked = new Set(FOUR_SEARCHES);
  /** The files as they were at the last run. */
  #searched: string | null = null;

  #runner = new Runner("Search", () => void this.#run(), () => this.stop());
  #problems = menu("Problem", {}, () => void this.#run());
  #source = menu("Whose searches", SOURCES, () => void this.#run());
  #ends = endsBar(() => void this.#run());
  #upload = element("input", { type: "file", hidden: "", "aria-label": "Maze file" });
  #paint = button("Paint…", () => void this.#openPainter());
  #aside = element("div", { class: "search-notes", role: "alert" });
  #output = element("div", { class: "search-output" });
  #watching = element("div");
  readonly element = element("div", {}, this.#watching);

  constructor(host: SearchHost) {
    this.#host = host;
    this.#solver = new Solver(host);
    const ticks = SEARCHES.map((name) =>
      tick(name, this.#ticked.has(name), (isTicked) => {
        this.#ticked[isTicked ? "add" : "delete"](name);
        void this.#run();
      }),
    );
    this.#problems.classList.add("search-problems");
    this.#ends.element.hidden = true;
    this.#upload.addEventListener("change", () => void this.#takeUpload());
    this.#watching.append(
      bar(this.#problems, button("Upload…", () => this.#upload.click()), this.#upload, this.#paint, this.#source, this.#runner.button),
      this.#ends.element,
      bar(...ticks, this.#runner.status),
      this.#aside,
      this.#output,
    );
    this.#listProblems(FIRST_PROBLEM);
    host.onFilesChanged(() => {
      this.#listProblems(this.#problems.value);
      if (this.#searched !== null && this.#isStale()) this.#runner.status.textContent = "Your files have changed";
    });
    whenShown(this.element, () => this.#isStale() && void this.#run());
  }

  stop(): void {
    this.#solver.stop();
  }

  #isStale(): boolean {
    return this.#searched !== JSON.stringify(this.#host.files());
  }

  #listProblems(wanted: string): void {
    const problems = problemsAmong(this.#host.files());
    const groups = [...new Set(problems.map(({ group }) => group))].map((label) => {
      const members = problems.filter(({ group }) => group === label);
      return element("optgroup", { label }, ...members.map(({ key, name }) => element("option", { value: key }, name)));
    });
    this.#problems.replaceChildren(...groups);
    this.#problems.value = problems.some(({ key }) => key === wanted) ? wanted : FIRST_PROBLEM;
  }

  #problem(): Problem | undefined {
    return problemsAmong(this.#host.files()).find(({ key }) => key === this.#problems.value);
  }

  async #run(): Promise<void> {
    const problem = this.#problem();
    if (!problem) return;
    const files = this.#host.files();
    const algorithms = SEARCHES.filter((name) => this.#ticked.has(name));
    const isMap = problem.kind === "moving-ai";
    const ends = this.#ends.read() ?? undefined;
    const lack = isMap && !ends ? ENDS_WANTED : algorithms.length === 0 && "Tick a search to see it.";
    const load = filesToLoad(problem.kind, files);
    const job = { files, load, inputs: [{ name: problem.name, text: problem.text }], algorithms, ends };
    const source = this.#source.value;
    const [own, library] = [new Results(), new Results()];
    this.#searched = JSON.stringify(files);
    this.#ends.element.hidden = !isMap;
    this.#aside.replaceChildren();
    const isCurrent = await this.#runner.run(this.#output, async () => {
      if (lack) return true;
      if (source !== "library") await this.#solver.solve(job, own);
      if (source !== "own" && !own.wasStopped) await this.#solver.solve({ ...job, load: [] }, library);
      return true;
    });
    if (!isCurrent) return;
    const before = lack ? [notice("plain", lack)] : [];
    if (own.outcomes.length > 0) before.push(...borrowings(own.outcomes, job.load));
    this.#show(own, library, before);
  }

  #show(own: Results, library: Results, before: HTMLElement[]): void {
    const inPairs = <Item extends { algorithm: string }>(items: Item[]): Item[] =>
      items.sort((a, b) => SEARCHES.indexOf(a.algorithm) - SEARCHES.indexOf(b.algorithm));
    const replays = inPairs([...own.replays, ...library.replays]).map(({ replay }) => replay);
    const outcomes = inPairs([...own.outcomes, ...library.outcomes]);
    const troubles = [...failures(own, this.#host), ...failures(library, this.#host)];
    const found = findings(own.outcomes);
    const counts = outcomes.length > 0 ? [countsTable(outcomes)] : [];
    if (outcomes.some(({ maintained }) => maintained === null)) counts.push(element("p", { class: "search-help muted" }, COUNTED));
    const details = element("div", { class: "search-notes", tabindex: "-1" }, ...counts, ...found, ...troubles);
    // The pictures fill the pane, so what is beneath them needs a word above.
    const headlines = [
      own.failed.length > 0 && `An error in ${own.failed.join(", ")}.`,
      found.length > 0 && `${found.length === 1 ? "A fault was" : `${found.length} faults were`} found in your answers.`,
      (own.wasStopped || library.wasStopped) && "Stopped early.",
    ].filter((line) => line !== false);
    if (replays.length > 0 && headlines.length > 0) {
      const jump = button("See below", () => (details.focus(), details.scrollIntoView()), { class: "link" });
      before.unshift(notice(own.failed.length > 0 ? "error" : "warning", `${headlines.join(" ")} `, jump));
    }
    const stage = element("div", { class: "search-stage" });
    this.#viewer?.destroy();
    this.#output.replaceChildren(element("div", { class: "search-notes" }, ...before), stage, details);
    this.#viewer = replays.length > 0 ? mountViewer(stage, replays) : null;
  }

  async #adopt(name: string, text: string): Promise<void> {
    this.#host.saveFile(name, text);
    this.#listProblems(keyOfFile(name));
    await this.#run();
  }

  async #takeUpload(): Promise<void> {
    const file = this.#upload.files?.[0];
    if (!file) return;
    try {
      const { name, text } = await readUpload(file);
      void this.#adopt(freeName(name, this.#host.files(), text), text);
    } catch (error) {
      this.#aside.replaceChildren(notice("error", `${file.name} was not added: ${reasonOf(error)}.`));
    }
    // Or choosing the same file again would be no change.
    this.#upload.value = "";
  }

  /** The chosen maze as the library's reader sees it, since the user's may be unfinished. */
  async #drawingOf({ name, text, kind }: Problem): Promise<Drawing | null> {
    if (kind !== "maze") return null;
    const results = new Results();
    await this.#solver.solve({ inputs: [{ name, text }], algorithms: ["gbfs"], files: {}, load: [] }, results);
    const replay = results.replays[0]?.replay;
    return replay ? Drawing.ofReplay(replay) : null;
  }

  async #openPainter(): Promise<void> {
    const problem = this.#problem();
    if (!problem || this.#watching.hidden) return;
    const interrupts = this.#output.ariaBusy === "true";
    const read = await this.#runner.run(this.#output, async () => ({ drawing: await this.#drawingOf(problem) }));
    if (!read) return;
    const { drawing } = read;
    const isEdited = drawing !== null && problem.group === "Your files" && problem.name.endsWith(".lay");
    const page = painter({
      drawing: drawing ?? Drawing.empty(21, 11),
      name: isEdited ? problem.name : freeName("my-maze.lay", this.#host.files()),
      remark: drawing ? null : `${problem.name} is not a maze of up to ${LARGEST_SIDE} by ${LARGEST_SIDE} cells, so this is a new one.`,
      exists: (name) => Object.hasOwn(this.#host.files(), name),
      close: (saved) => {
        page.remove();
        this.#watching.hidden = false;
        if (saved) void this.#adopt(saved.name, saved.text);
        else if (interrupts) void this.#run();
        this.#paint.focus();
      },
    });
    this.#watching.hidden = true;
    this.element.append(page);
    page.querySelector<HTMLElement>(".search-canvas")?.focus();
  }
}
