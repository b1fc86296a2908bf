/** Joins the parts of the page. */

import { Assistant } from "./assistant";
import { Console } from "./console";
import { notify } from "./dialogs";
import { ASSIGNMENT_FILES, download, isLisp } from "./disk";
import { byId, element, reasonOf } from "./dom";
import { Editor } from "./editor";
import { connectFileActions } from "./file-actions";
import { connectDivider, connectTheme } from "./layout";
import { Lisp, Stopped } from "./lisp";
import { Marks } from "./marks";
import { showProjects } from "./projects";
import type { Ending, LispEvent } from "./protocol";
import { mountRepl } from "./repl";
import { reportSaving } from "./saving";
import type { SearchHost } from "./search/host";
import { readSettings } from "./storage";
import { Tabs } from "./tabs";
import { WORKING } from "./templates";
import { Workspace } from "./workspace";

const PANELS = ["Console", "Search", "Marks"];
const DEFINITIONS_GONE = "Your files are as you left them. Run loads their definitions again.";

const workspace = new Workspace();
const assistant = new Assistant(() => workspace.files());
const editor = new Editor(workspace, assistant);
const transcript = new Console(byId("console"), (place) => editor.reveal(place));
const marks = new Marks(byId("marks-panel"));
const runner = new Lisp();
const resultTabs = new Tabs(byId("result-tabs"), showPanel);
let search: Promise<{ stop(): void } | null> | null = null;
/** Counts the times that the console was cleared for a new start, which ends the news of the old one. */
let starts = 0;

function hear(event: LispEvent): void {
  transcript.show(event);
  if (event.kind !== "progress" && byId("console-panel").hidden) resultTabs.flag("Console", true);
}

async function loadSearch(): Promise<{ stop(): void } | null> {
  const host: SearchHost = {
    files: () => workspace.files(),
    saveFile: (name, text) => editor.write(name, text),
    painting: () => workspace.painting,
    keepPainting: (painting) => workspace.paint(painting),
    showEvent: hear,
    reveal: (place) => editor.reveal(place),
    onFilesChanged: (listener) => workspace.on("changed", listener),
    onProjectSwitched: (listener) => workspace.on("switched", listener),
  };
  try {
    return (await import("./search/index")).mountSearch(byId("search-panel"), host);
  } catch (error) {
    const text = `This panel could not be loaded. Reload the page to try again. ${reasonOf(error)}`;
    byId("search-panel").replaceChildren(element("p", { class: "message" }, text));
    return null;
  }
}

function showPanel(name: string): void {
  for (const panel of PANELS) byId(`${panel.toLowerCase()}-panel`).hidden = panel !== name;
  byId("clear").hidden = name !== "Console";
  resultTabs.show(PANELS, name);
  resultTabs.flag(name, false);
  if (name === "Console") transcript.scrollToEnd();
  if (name === "Search") search ??= loadSearch();
}

function showActivity(): void {
  const activity = runner.isBusy ? "Running…" : marks.isBusy ? "Checking…" : "";
  byId("activity").textContent = activity;
  document.body.classList.toggle("busy", activity !== "");
}

/** Resolves to null if the work was stopped or the interpreter died. */
async function follow(work: Promise<Ending>): Promise<Ending | null> {
  const start = starts;
  showActivity();
  try {
    const ending = await work;
    if (ending === "quit") transcript.write("note", "The program quit.");
    return ending;
  } catch (error) {
    const what = error instanceof Stopped ? "Stopped." : `The interpreter failed (${reasonOf(error)}).`;
    if (start === starts) transcript.write("note", `${what} ${DEFINITIONS_GONE}`);
    return null;
  } finally {
    showActivity();
  }
}

function startAfresh(): void {
  starts++;
  if (runner.isBusy) runner.stop();
  transcript.clear();
}

/** The file that is showing, except that the assignment's two files always go together. */
function filesToRun(): string[] {
  const names = workspace.fileNames;
  if (isLisp(editor.fileName) && !ASSIGNMENT_FILES.includes(editor.fileName)) return [editor.fileName];
  const pair = ASSIGNMENT_FILES.filter((name) => names.includes(name));
  return pair.length > 0 ? pair : names.filter(isLisp).slice(0, 1);
}

async function run(): Promise<void> {
  const load = filesToRun();
  startAfresh();
  showPanel("Console");
  if (load.length === 0) return transcript.write("note", "There is nothing to run: no file's name ends in .lisp, .lsp or .cl.");
  transcript.write("input", `rlisp ${load.join(" ")}`);
  const began = performance.now();
  if ((await follow(runner.ask("run", { files: workspace.files(), load }, hear))) !== "done") return;
  transcript.write("note", `Finished in ${((performance.now() - began) / 1000).toFixed(2)} s. Try your functions below.`);
}

function evaluate(text: string): void {
  transcript.write("input", `> ${text.replaceAll("\n", "\n  ")}`);
  void follow(runner.ask("evaluate", { files: workspace.files(), text }, hear));
}

function stop(): void {
  // An idle interpreter keeps its definitions.
  if (runner.isBusy) runner.stop();
  marks.stop();
  void search?.then((panel) => panel?.stop());
}

function grade(): void {
  showPanel("Marks");
  void marks.grade(workspace.files()).then(showActivity);
  showActivity();
}

function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector("dialog")) return;
  // The work is saved already, and the browser's Ctrl+S would save the page.
  const act = { Enter: run, ".": stop, s: () => undefined }[event.key];
  if (!act) return;
  event.preventDefault();
  event.stopPropagation();
  void act();
}

const buttons = {
  run,
  stop,
  grade,
  clear: () => transcript.clear(),
  download: () => download(workspace),
  projects: () => showProjects(workspace),
  "new-project": () => showProjects(workspace),
};
for (const [id, act] of Object.entries(buttons)) byId(id).addEventListener("click", () => void act());
addEventListener("keydown", onShortcut, { capture: true });

workspace.on("switched", () => {
  stop();
  startAfresh();
  runner.stop();
  marks.clear();
  transcript.write("note", "Run (Ctrl+Enter) loads the file that is showing. The Search tab draws your searches.");
});
workspace.on("changed", () => {
  byId("projects").textContent = workspace.name;
  byId("projects").ariaLabel = `Projects: ${workspace.name}`;
  marks.compareWith(workspace.files());
});
assistant.ready.catch((error: unknown) => notify(`The interpreter could not start. Reload the page to try again. ${reasonOf(error)}`));

connectTheme();
connectDivider();
connectFileActions(workspace, editor);
mountRepl(byId("repl"), assistant, evaluate);
reportSaving(workspace);
showPanel("Console");
if (![readSettings().project, ...workspace.projects().keys()].some((id) => workspace.open(id))) {
  workspace.create(WORKING.name, WORKING.files);
}
