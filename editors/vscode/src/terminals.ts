// Runs a file, or a form, in a terminal. rlisp is the terminal's own process: there is no shell.

import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { formAt } from "./forms";
import { fileArgument } from "./program";
import { program, savedFile } from "./workspace";

const REPL_NAME = "rlisp REPL";
/** Text that comes before the first prompt is read all the same, but is echoed twice. */
const REPL_START_MS = 700;

/** A run of `file` that is still going, perhaps in an endless loop, gives way to the next. */
async function endRun(file: string): Promise<void> {
  const run = vscode.tasks.taskExecutions.find(({ task }) => task.source === "rlisp" && task.detail === file);
  if (run === undefined) return;
  await new Promise<void>((resolve) => {
    const listener = vscode.tasks.onDidEndTask(({ execution }) => {
      if (execution !== run) return;
      listener.dispose();
      resolve();
    });
    run.terminate();
  });
}

/** It is a task, since a task's terminal stays open when the program ends. */
export async function runFile(uri?: vscode.Uri): Promise<void> {
  const command = program();
  const file = command && (await savedFile(uri));
  if (!command || !file) return;
  if (file.includes("${")) {
    void vscode.window.showErrorMessage(`VS Code would take the "\${" in ${file} for a variable. Rename it to run it.`);
    return;
  }
  const name = path.basename(file);
  const execution = new vscode.ProcessExecution(command, [fileArgument(name)], { cwd: path.dirname(file) });
  const task = new vscode.Task({ type: "process", file }, vscode.TaskScope.Workspace, name, "rlisp", execution, []);
  task.presentationOptions = { clear: true, echo: false, showReuseMessage: false };
  task.detail = file;
  await endRun(file);
  await vscode.tasks.executeTask(task);
}

/** The selection, or else the top-level form at the cursor. Without one, the user is told why. */
function textToSend({ document, selection }: vscode.TextEditor): string | undefined {
  if (!selection.isEmpty) return document.getText(selection);
  const text = document.getText();
  const form = formAt(text, document.offsetAt(selection.active));
  if (form?.isComplete) return text.slice(form.start, form.end);
  void vscode.window.showWarningMessage(
    form
      ? `The form that starts on line ${document.positionAt(form.start).line + 1} is not closed.`
      : "There is no form at the cursor.",
  );
  return undefined;
}

async function openRepl(command: string, beside: vscode.Uri): Promise<vscode.Terminal> {
  const cwd = beside.scheme === "file" ? path.dirname(beside.fsPath) : undefined;
  const terminal = vscode.window.createTerminal({ name: REPL_NAME, shellPath: command, cwd, isTransient: true });
  terminal.show(true);
  await terminal.processId;
  await sleep(REPL_START_MS);
  return terminal;
}

/** As a paste, a tab does not complete and a new line is not indented. Windows consoles lack that. */
function asInput(text: string): string {
  return process.platform === "win32" ? text.replaceAll("\t", " ") : `\x1b[200~${text}\x1b[201~`;
}

let repl: Promise<vscode.Terminal> | undefined;

export async function sendForm(uri?: vscode.Uri): Promise<void> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editor = [activeTextEditor, ...visibleTextEditors].find(
    (shown) => !uri || shown?.document.uri.toString() === uri.toString(),
  );
  const command = program();
  const text = command && editor && textToSend(editor);
  if (!command || !editor || !text) return;
  const open = (): Promise<vscode.Terminal> => openRepl(command, editor.document.uri);
  repl = repl?.then((last) => (last.exitStatus ? open() : last), open) ?? open();
  const terminal = await repl;
  terminal.show(true);
  terminal.sendText(asInput(text));
}
