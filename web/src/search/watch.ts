/** The page that draws the searches of one problem. */

import { button, element, reasonOf } from "../dom";
import { freeName, isSameProject } from "../files";
import type { Lisp } from "../lisp";
import type { Project, Search } from "../protocol";
import { readContents } from "../reading";
import type { TextFile } from "../storage";
import { bar, menu, type ProjectPage, Runner, tick, whenShown } from "./controls";
import { Drawing, LARGEST_SIDE } from "./drawing";
import { ENDS_WANTED, endsBar } from "./ends";
import type { SearchHost } from "./host";
import { painter } from "./painter";
import { firstProblem, isProblemFile, keyOfFile, nameForUpload, type Problem, problemsAmong } from "./problems";
import { Race } from "./race";
import { RaceView } from "./race-view";
import { notice } from "./report";
import { FOUR_SEARCHES, Results, Solver } from "./solver";
import { VariantBar } from "./variants";

const SEARCHES = [...FOUR_SEARCHES, "dfs", "ids", "ida*"];
const SOURCES = { own: "My code", library: "Bundled code", both: "Mine and bundled" };

export class WatchPage implements ProjectPage {
  #host: SearchHost;
  #solver: Solver;
  #view: RaceView;
  #race: Race | null = null;
  #ticked = new Set(FOUR_SEARCHES);
  /** The files as they were at the last run. */
  #searched: Project | null = null;
  /** The keys in the list of problems. */
  #listed = "";
  #painter: HTMLElement | null = null;
  /** The project's painting when this page last saw or changed it. */
  #painting: TextFile | undefined;
  #isClosed = false;

  #runner = new Runner("Search", () => void this.#run(), () => this.#interrupt(), () => this.#cancel());
  #problems = menu("Problem", {}, () => void this.#run());
  #source = menu("Whose searches", SOURCES, () => void this.#run());
  #ends = endsBar(() => void this.#run());
  #variants = new VariantBar(() => void this.#run());
  #upload = element("input", { type: "file", hidden: "", "aria-label": "Maze file" });
  #paint = button("Paint…", () => void this.#openPainter());
  #aside = element("div", { class: "search-notes", role: "alert" });
  #watching = element("div");
  readonly element = element("div", {}, this.#watching);

  constructor(host: SearchHost) {
    this.#host = host;
    this.#solver = new Solver(host);
    this.#view = new RaceView(host);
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
      this.#variants.element,
      bar(...ticks, this.#runner.status),
      this.#aside,
      this.#view.element,
    );
    this.#listProblems(firstProblem(host.project().files));
    this.#followPainting();
    whenShown(this.#watching, () => this.#isStale() && !this.#race && void this.#run());
  }

  lisps(): Lisp[] {
    return this.#race?.lisps ?? [this.#solver.lisp];
  }

  close(): void {
    this.#isClosed = true;
    this.#cancel();
    this.#solver.lisp.terminate();
    this.#view.clear();
  }

  filesChanged(): void {
    this.#listProblems(this.#problems.value);
    this.#followPainting();
    if (this.#searched !== null && this.#isStale()) this.#runner.status.textContent = "Your files have changed";
  }

  #interrupt(): void {
    if (this.#race) this.#race.interrupt();
    else this.#solver.lisp.interrupt();
  }

  #cancel(): void {
    this.#race?.cancel();
    this.#race = null;
    this.#solver.cancel();
  }

  #isStale(): boolean {
    return !this.#searched || !isSameProject(this.#searched, this.#host.project());
  }

  #listProblems(wanted: string): void {
    const { files } = this.#host.project();
    const problems = problemsAmong(files);
    const keys = problems.map(({ key }) => key);
    if (JSON.stringify(keys) !== this.#listed) {
      const groups = [...new Set(problems.map(({ group }) => group))].map((label) => {
        const members = problems.filter(({ group }) => group === label);
        return element("optgroup", { label }, ...members.map(({ key, name }) => element("option", { value: key }, name)));
      });
      this.#problems.replaceChildren(...groups);
      this.#listed = JSON.stringify(keys);
    }
    this.#problems.value = keys.includes(wanted) ? wanted : firstProblem(files);
  }

  #problem(): Problem | undefined {
    return problemsAmong(this.#host.project().files).find(({ key }) => key === this.#problems.value);
  }

  async #run(): Promise<void> {
    const problem = this.#problem();
    if (!problem || this.#isClosed) return;
    this.#searched = this.#host.project();
    this.#aside.replaceChildren();
    await this.#runner.run(this.#view.element, async (isCurrent) => {
      const reading = new Results();
      const description = await this.#solver.describe(problem, reading);
      if (!isCurrent() || this.#isClosed) return;
      const variant = this.#variants.offer(problem.key, description);
      const isMap = description?.kind === "map";
      const ends = this.#ends.read() ?? undefined;
      this.#ends.element.hidden = !isMap;
      if (!description) return this.#view.clear(...this.#view.messages(reading));
      if (isMap && !ends) return this.#view.clear(notice("plain", ENDS_WANTED));
      if (this.#ticked.size === 0) return this.#view.clear(notice("plain", "Tick a search to see it."));
      await this.#search({ project: this.#host.project(), inputs: [problem], ends, variant });
    });
  }

  async #search(posed: Omit<Search, "algorithms" | "isOwn">): Promise<void> {
    const owners = { own: [true], library: [false], both: [true, false] }[this.#source.value] ?? [];
    const ticked = SEARCHES.filter((name) => this.#ticked.has(name));
    const jobs = ticked.flatMap((name) => owners.map((isOwn) => ({ ...posed, algorithms: [name], isOwn })));
    const race: Race = new Race(this.#host, jobs, {
      finished: () => race === this.#race && this.#view.showResults(race.entrants),
      progressed: () => race === this.#race && this.#view.showProgress(race.entrants),
    });
    this.#race = race;
    this.#view.clear();
    await race.run(this.#solver);
    if (race === this.#race) this.#race = null;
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
      const { files, refusals } = await readContents(file);
      // A zip may hold a read-me or a program beside its mazes.
      const [first, ...others] = files.length > 1 ? files.filter(({ name }) => isProblemFile(name)) : files;
      if (!first) throw new Error("It holds no maze.");
      const nameFor = (upload: TextFile): string => nameForUpload(upload, this.#host.project().files);
      for (const other of this.#isClosed ? [] : others) this.#host.saveFile(nameFor(other), other.text);
      void this.#adopt(nameFor(first), first.text);
      if (refusals.length > 0) this.#aside.replaceChildren(notice("warning", `Left out of ${file.name}: ${refusals.join(" ")}`));
    } catch (error) {
      this.#aside.replaceChildren(notice("error", `${file.name} was not added. ${reasonOf(error)}`));
    }
    // Or choosing the same file again would be no change.
    this.#upload.value = "";
  }

  /** The chosen maze as the library's reader sees it, since the user's may be unfinished. */
  async #drawingOf(problem: Problem): Promise<Drawing | null> {
    const results = new Results();
    if ((await this.#solver.describe(problem, results))?.kind !== "maze") return null;
    await this.#solver.solve({ inputs: [problem], algorithms: ["gbfs"], project: { files: {} }, isOwn: false }, results);
    const [replay] = results.replays;
    return replay ? Drawing.ofReplay(replay) : null;
  }

  async #openPainter(): Promise<void> {
    const problem = this.#problem();
    if (!problem || this.#watching.hidden) return;
    if (this.#view.element.ariaBusy === "true") this.#searched = null;
    const read = await this.#runner.run(this.#view.element, async () => ({ drawing: await this.#drawingOf(problem) }));
    if (!read || this.#isClosed) return;
    const { drawing } = read;
    const { files, handout } = this.#host.project();
    const isOwn = problem.group === "Your files" && !handout?.given.includes(problem.name);
    const isEdited = drawing !== null && isOwn && problem.name.endsWith(".lay");
    const name = isEdited ? problem.name : freeName("my-maze.lay", Object.keys(files));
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
      exists: (name) => Object.hasOwn(this.#host.project().files, name),
      keep: (painting) => this.#keep(painting),
      close: (saved) => {
        this.#hidePainter();
        // The file first, so that there is no moment at which neither is stored.
        if (saved) void this.#adopt(this.#writableName(saved), saved.text);
        this.#keep(undefined);
        this.#paint.focus();
      },
    });
    this.#watching.hidden = true;
    this.element.append(this.#painter);
  }

  /** An instructor's file cannot be replaced. */
  #writableName(painting: TextFile): string {
    const { files, handout } = this.#host.project();
    return handout?.given.includes(painting.name) ? nameForUpload(painting, files) : painting.name;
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
