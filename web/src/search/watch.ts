/** The page that draws the searches of one problem. */

import { button, element, reasonOf } from "../dom";
import type { Search } from "../protocol";
import type { TextFile } from "../storage";
import { bar, menu, type ProjectPage, Runner, tick, whenShown } from "./controls";
import { Drawing, LARGEST_SIDE } from "./drawing";
import { ENDS_WANTED, endsBar } from "./ends";
import type { SearchHost } from "./host";
import { painter } from "./painter";
import { filesToLoad, freeName, keyOfFile, type Problem, problemsAmong, readUpload } from "./problems";
import { borrowings, countsTable, failures, findings, notice } from "./report";
import { ScenarioBar } from "./scenarios";
import { FOUR_SEARCHES, Results, Solver } from "./solver";
import { mountViewer, type Viewer } from "./viewer";

const SEARCHES = [...FOUR_SEARCHES, "dfs", "ids", "ida*"];
const FIRST_PROBLEM = "bundled/medium.lay";
const COUNTED = "Your searches are counted from outside, by their calls of successors. Averages also counts the nodes maintained.";
const SOURCES = { own: "My code", library: "Bundled code", both: "Mine and bundled" };

export class WatchPage implements ProjectPage {
  #host: SearchHost;
  #solver: Solver;
  #viewer: Viewer | null = null;
  #ticked = new Set(FOUR_SEARCHES);
  /** The files as they were at the last run. */
  #searched: string | null = null;
  #painter: HTMLElement | null = null;
  /** The project's painting when this page last saw or changed it. */
  #painting: TextFile | undefined;
  #isClosed = false;

  #runner = new Runner("Search", () => void this.#run(), () => this.stop());
  #problems = menu("Problem", {}, () => void this.#run());
  #source = menu("Whose searches", SOURCES, () => void this.#run());
  #ends = endsBar(() => void this.#run());
  #scenarios = new ScenarioBar(() => void this.#run());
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
      this.#scenarios.element,
      bar(...ticks, this.#runner.status),
      this.#aside,
      this.#output,
    );
    this.#listProblems(FIRST_PROBLEM);
    this.#followPainting();
    whenShown(this.#watching, () => this.#isStale() && void this.#run());
  }

  stop(): void {
    this.#solver.stop();
  }

  close(): void {
    this.#isClosed = true;
    this.#solver.close();
    this.#viewer?.destroy();
  }

  filesChanged(): void {
    this.#listProblems(this.#problems.value);
    this.#followPainting();
    if (this.#searched !== null && this.#isStale()) this.#runner.status.textContent = "Your files have changed";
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
    if (!problem || this.#isClosed) return;
    const files = this.#host.files();
    const algorithms = SEARCHES.filter((name) => this.#ticked.has(name));
    const isMap = problem.kind === "moving-ai";
    const ends = this.#ends.read() ?? undefined;
    const lack = isMap && !ends ? ENDS_WANTED : algorithms.length === 0 && "Tick a search to see it.";
    const load = filesToLoad(problem.kind, files);
    const job: Search = { files, load, inputs: [{ name: problem.name, text: problem.text }], algorithms, ends };
    const source = this.#source.value;
    const [own, library] = [new Results(), new Results()];
    this.#searched = JSON.stringify(files);
    this.#ends.element.hidden = !isMap;
    this.#scenarios.element.hidden ||= problem.kind !== "scenarios";
    this.#aside.replaceChildren();
    const isCurrent = await this.#runner.run(this.#output, async () => {
      if (lack) return true;
      if (problem.kind === "scenarios") {
        const scenarios = await this.#solver.scenarios(files, problem.name, own);
        if (own.wasStopped) return true;
        job.scenario = this.#scenarios.offer(problem.name, scenarios);
        if (scenarios.length === 0) return true;
      }
      if (source !== "library") await this.#solver.solve(job, own);
      if (source !== "own" && !own.wasStopped) await this.#solver.solve({ ...job, load: [] }, library);
      return true;
    });
    if (!isCurrent || this.#isClosed) return;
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
    if (this.#isClosed) return;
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
    if (this.#output.ariaBusy === "true") this.#searched = null;
    const read = await this.#runner.run(this.#output, async () => ({ drawing: await this.#drawingOf(problem) }));
    if (!read || this.#isClosed) return;
    const { drawing } = read;
    const isEdited = drawing !== null && problem.group === "Your files" && problem.name.endsWith(".lay");
    const name = isEdited ? problem.name : freeName("my-maze.lay", this.#host.files());
    const remark = drawing ? null : `${problem.name} is not a maze of up to ${LARGEST_SIDE} by ${LARGEST_SIDE} cells, so this is a new one.`;
    this.#showPainter(drawing ?? Drawing.empty(21, 11), name, remark);
    this.#painter?.querySelector<HTMLElement>(".search-canvas")?.focus();
  }

  #showPainter(drawing: Drawing, name: string, remark: string | null): void {
    this.#hidePainter();
    this.#painter = painter({
      drawing,
      name,
      remark,
      exists: (name) => Object.hasOwn(this.#host.files(), name),
      keep: (painting) => this.#keep(painting),
      close: (saved) => {
        this.#hidePainter();
        // The file first, so that there is no moment at which neither is stored.
        if (saved) void this.#adopt(saved.name, saved.text);
        this.#keep(undefined);
        this.#paint.focus();
      },
    });
    this.#watching.hidden = true;
    this.element.append(this.#painter);
  }

  #hidePainter(): void {
    this.#painter?.remove();
    this.#painter = null;
    this.#watching.hidden = false;
  }

  #keep(painting: TextFile | undefined): void {
    if (!this.#isClosed) this.#host.keepPainting((this.#painting = painting));
  }

  /** Shows the painting that the project has, from an earlier visit or from another tab. */
  #followPainting(): void {
    const painting = this.#host.painting();
    if (painting?.name === this.#painting?.name && painting?.text === this.#painting?.text) return;
    this.#painting = painting;
    const drawing = painting && Drawing.ofText(painting.text);
    if (drawing) this.#showPainter(drawing, painting.name, "This painting was left unfinished.");
    else this.#hidePainter();
  }
}
