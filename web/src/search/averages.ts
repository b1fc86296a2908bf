/** The page that averages the four searches over several mazes. */

import { button, element } from "../dom";
import { isSameProject } from "../files";
import { renderMessage } from "../message";
import type { LispEvent, Project } from "../protocol";
import { bar, menu, type ProjectPage, Runner, tick } from "./controls";
import type { SearchHost } from "./host";
import { type Problem, problemsAmong } from "./problems";
import { borrowings, countsTable, findings, list, notice } from "./report";
import { FOUR_SEARCHES, Results, Solver } from "./solver";

/** The comment that ends each of `solve`'s texts. Searches that ran apart are joined in one table. */
function commentOf(texts: string[]): string {
  const comments = texts.map((text) => text.slice(text.lastIndexOf(";;;; Averages")).trimEnd().split("\n"));
  // The first column is as wide as its longest name.
  const widthOf = (lines: string[]): number => lines[1]?.indexOf("   entered") ?? 0;
  const widest = Math.max(...comments.map(widthOf));
  const rows = comments.flatMap((lines, index) =>
    lines.slice(index === 0 ? 1 : 2).map((line) => line.slice(0, widthOf(lines)).padEnd(widest) + line.slice(widthOf(lines))),
  );
  return [comments[0]?.[0], ...rows].join("\n");
}

/** Why the comment has no row for `algorithm`. `mazes` are those that it is known to fail on. */
function lackOf(algorithm: string, mazes: string[], results: Results): HTMLElement {
  const where = mazes.length > 0 ? ` on ${list.format(mazes)}` : "";
  const stop = `the run was stopped${results.lastInput === null ? "" : ` on ${results.lastInput}`}`;
  const reason = results.failed.includes(algorithm) ? `it ended in an error${where}` : stop;
  return notice("error", `The averages lack ${algorithm}: ${reason}.`);
}

function copyable(comment: string, lacking: string[]): HTMLElement {
  const text = element("pre", { tabindex: "0" }, comment);
  const verdict = lacking.length > 0 ? `Not complete: ${list.format(lacking)} must be added.` : "Ready to paste into the header of maze.lisp.";
  const said = element("span", { class: "muted", role: "status" }, verdict);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(`${comment}\n`);
      said.textContent = "Copied.";
    } catch {
      // A page that is not served over HTTPS has no clipboard.
      getSelection()?.selectAllChildren(text);
      said.textContent = "Selected: press Ctrl-C or ⌘C to copy it.";
    }
  }
  return element("div", { class: "search-comment" }, text, element("div", {}, button("Copy", () => void copy()), " ", said));
}

export function averagesPage(host: SearchHost): ProjectPage {
  const solver = new Solver(host);
  const unticked = new Set(["bundled/unreachable.lay"]);
  const ticks = element("div", { class: "search-bar", role: "group", "aria-label": "Mazes" });
  const output = element("div", { class: "search-output search-notes" });
  const runner = new Runner("Average", () => void run(), () => solver.lisp.interrupt(), () => solver.cancel());
  /** The files as they were at the last run. */
  let averaged: Project | null = null;
  let listed = "";
  const source = menu("Whose searches", { own: "My code", library: "Bundled code" }, () => void run());

  /** A file of the user's hides a bundled maze of the same name. */
  function mazes(): Problem[] {
    const all = problemsAmong(host.project().files).filter(({ name }) => /(?<!\.scen)\.lay$/i.test(name));
    return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
  }

  function listMazes(): void {
    const keys = JSON.stringify(mazes().map(({ key }) => key));
    if (keys === listed) return;
    listed = keys;
    const box = ({ key, name }: Problem): HTMLElement =>
      tick(name, !unticked.has(key), (isTicked) => unticked[isTicked ? "delete" : "add"](key));
    ticks.replaceChildren(...mazes().map(box));
  }

  async function run(): Promise<void> {
    const inputs = mazes().flatMap(({ key, name, text }) => (unticked.has(key) ? [] : { name, text }));
    if (inputs.length < 2) return output.replaceChildren(notice("warning", "Tick at least two mazes."));
    const isOwn = source.value === "own";
    averaged = host.project();
    const results = new Results();
    const job = { inputs, project: averaged, isOwn, algorithms: FOUR_SEARCHES, isAveraged: true };
    const showProgress = (event: LispEvent): void => {
      if (event.kind === "status") runner.status.textContent = `${results.lastInput}, ${event.text}`;
    };
    const failing = await runner.run(output, async () => {
      await solver.solve(job, results, showProgress);
      const mazes = new Map<string, string[]>();
      for (const name of results.failed) mazes.set(name, await solver.failingInputs({ ...job, algorithms: [name] }, results));
      return mazes;
    });
    if (!failing) return;
    const lacking = FOUR_SEARCHES.filter((name) => !results.outcomes.some(({ algorithm }) => algorithm === name));
    const order = inputs.map(({ name }) => name);
    const outcomes = results.outcomes.sort((a, b) => order.indexOf(a.input ?? "") - order.indexOf(b.input ?? ""));
    const isEmpty = outcomes.length === 0;
    output.replaceChildren(
      ...lacking.map((name) => lackOf(name, failing.get(name) ?? [], results)),
      ...(isEmpty ? [] : [...(isOwn ? borrowings(outcomes, results.load) : []), copyable(commentOf(results.averages), lacking)]),
      ...results.messages.map((message) => renderMessage(message, (place) => host.reveal(place))),
      ...findings(outcomes),
      ...(isEmpty ? [] : [countsTable(outcomes)]),
    );
  }

  listMazes();
  const help = element("p", { class: "search-help muted" }, "Runs bfs, ucs, gbfs and a* on each maze that is ticked.");
  return {
    element: element("div", {}, help, ticks, bar(source, runner.button, runner.status), output),
    lisps: () => [solver.lisp],
    close: () => solver.lisp.terminate(),
    filesChanged() {
      listMazes();
      if (averaged && !isSameProject(averaged, host.project())) runner.status.textContent = "Your files have changed";
    },
  };
}
