/** Joins the parts of the page. */

import { Assistant } from "./assistant";
import { Console } from "./console";
import { Debugger } from "./debugger";
import { notify } from "./dialogs";
import { byId, reasonOf } from "./dom";
import { download } from "./download";
import { Editor } from "./editor";
import { connectFileActions } from "./file-actions";
import { CAN_WAIT } from "./instance";
import { connectDivider, connectTheme } from "./layout";
import { Marks } from "./marks";
import { linkedAssignment, openLink } from "./opening";
import { showProjects } from "./projects";
import { mountRepl } from "./repl";
import { reportSaving } from "./saving";
import { mountSearch, type SearchPanel } from "./search/index";
import { Session } from "./session";
import { readSettings } from "./storage";
import { Tabs } from "./tabs";
import { WORKING } from "./templates";
import { Workspace } from "./workspace";

const PANELS = ["Console", "Search", "Marks"];
const WELCOME = "Run (Ctrl+Enter) loads your program. A click on a line's number sets a breakpoint. The Search tab draws your searches.";
const CANNOT_WAIT =
  "This browser cannot make a program wait, so a program gets no input, breakpoints do nothing, and Stop forgets the definitions. " +
  "A current Chrome, Edge or Firefox can.";

const workspace = new Workspace();
const assistant: Assistant = new Assistant(() => workspace.project(), () => editor.fileName);
const editor = new Editor(workspace, assistant, sendBreakpoints);
const transcript = new Console(byId("console"), (place) => editor.reveal(place));
const marks = new Marks(byId("marks-panel"), (place) => editor.reveal(place));
const debuggerPanel = new Debugger(byId("debugger"), { mark: (place) => editor.mark(place), toggled: onDebuggerToggled });
const session = new Session(transcript, debuggerPanel, {
  project: () => workspace.project(),
  breakpoints: () => workspace.breakpoints(),
  changed: showActivity,
  printed: flagConsole,
});
const repl = mountRepl(byId("repl"), assistant, (text) => session.enter(text));
const resultTabs = new Tabs(byId("result-tabs"), showPanel);
let search: SearchPanel | null = null;
/** Whether the debugger has taken the user away from the Search tab. */
let returnsToSearch = false;

function flagConsole(): void {
  if (byId("console-panel").hidden) resultTabs.flag("Console", true);
}

function sendBreakpoints(): void {
  const mail = { kind: "breakpoints", breakpoints: workspace.breakpoints() } as const;
  session.lisp.tell(mail);
  search?.tell(mail);
}

function startSearch(): SearchPanel {
  return mountSearch(byId("search-panel"), {
    project: () => workspace.project(),
    breakpoints: () => workspace.breakpoints(),
    saveFile: (name, text) => editor.write(name, text),
    painting: () => workspace.painting,
    keepPainting: (painting) => workspace.paint(painting),
    showEvent(event) {
      transcript.show(event);
      flagConsole();
    },
    debug(lisp, event) {
      debuggerPanel.hear(lisp, event);
      showActivity();
    },
    reveal: (place) => editor.reveal(place),
    onFilesChanged: (listener) => workspace.on("changed", listener),
    onProjectSwitched: (listener) => workspace.on("switched", listener),
  });
}

function showPanel(name: string): void {
  returnsToSearch = false;
  for (const panel of PANELS) byId(`${panel.toLowerCase()}-panel`).hidden = panel !== name;
  byId("clear").hidden = name !== "Console";
  resultTabs.show(PANELS, name);
  resultTabs.flag(name, false);
  if (name === "Console") transcript.scrollToEnd();
  if (name === "Search") search ??= startSearch();
}

/** The REPL is in the console, and is what evaluates in a frame. */
function onDebuggerToggled(isOpen: boolean): void {
  const wasInSearch = !byId("search-panel").hidden;
  if (isOpen) showPanel("Console");
  else if (returnsToSearch) showPanel("Search");
  returnsToSearch = isOpen && wasInSearch;
}

function describeActivity(): string {
  if (session.lisp.isReading) return "Waiting for your answer";
  if (debuggerPanel.lisp) return "Paused";
  if (session.lisp.isBusy) return "Running…";
  return marks.isBusy ? "Checking…" : "";
}

function showActivity(): void {
  const [activity, { isReading }] = [describeActivity(), session.lisp];
  byId("activity").textContent = activity;
  byId("end-input").hidden = !isReading;
  document.body.classList.toggle("busy", activity !== "");
  if (isReading) showPanel("Console");
  repl.setReader(isReading ? "program" : debuggerPanel.lisp ? "debugger" : "repl");
}

function run(): void {
  if (debuggerPanel.lisp !== session.lisp) debuggerPanel.lisp?.interrupt();
  showPanel("Console");
  void session.run(editor.fileName);
}

function stop(): void {
  session.stop();
  marks.stop();
  search?.pause();
}

function grade(): void {
  showPanel("Marks");
  void marks.grade(workspace.project()).then(showActivity);
  showActivity();
}

function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector("dialog")) return;
  // The work is saved already, and the browser's Ctrl+S would save the page.
  const act = { Enter: run, ".": stop, s: () => undefined }[event.key];
  if (!act) return;
  event.preventDefault();
  event.stopPropagation();
  act();
}

function openLastProject(): void {
  const isOpen = [readSettings().project, ...workspace.projects().keys()].some((id) => workspace.open(id));
  if (!isOpen) workspace.create(WORKING.name, WORKING.files);
}

const buttons = {
  run,
  stop,
  grade,
  clear: () => transcript.clear(),
  "end-input": () => session.give(""),
  download: () => download(workspace),
  projects: () => showProjects(workspace),
  "new-project": () => showProjects(workspace),
};
for (const [id, act] of Object.entries(buttons)) byId(id).addEventListener("click", () => void act());
addEventListener("keydown", onShortcut, { capture: true });

workspace.on("switched", () => {
  session.reset();
  marks.clear();
  transcript.write("note", WELCOME);
});
workspace.on("changed", () => {
  byId("projects").textContent = workspace.name;
  byId("projects").ariaLabel = `Projects: ${workspace.name}`;
  marks.compareWith(workspace.project());
});
assistant.ready.catch((error: unknown) => notify(`The interpreter could not start. Reload the page to try again. ${reasonOf(error)}`));
if (!CAN_WAIT) notify(CANNOT_WAIT);

connectTheme();
connectDivider();
connectFileActions(workspace, editor);
reportSaving(workspace);
showPanel("Console");
openLastProject();
const link = linkedAssignment();
if (link !== null) {
  const notice = notify(`Opening the assignment ${link}…`);
  void openLink(workspace, link).finally(() => notice.remove());
}
