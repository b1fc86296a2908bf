// The command that asks for a maze, and shows the searches of it.

import { readdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { webviewPage } from "./page";
import { type Outcome, solve } from "./solve";
import { program, savedFile } from "./workspace";

const BUNDLED_MAZES = ["small.lay", "medium.lay", "large.lay", "greedy-trap.lay"];

let lastMaze: string | undefined;
let panel: vscode.WebviewPanel | undefined;

/** The last choice comes first, so that Enter repeats it. */
async function chooseMaze(folder: string): Promise<string | undefined> {
  const own = (await readdir(folder)).filter((name) => /\.lay$/i.test(name));
  const known = new Set([...own, ...BUNDLED_MAZES]);
  const last = lastMaze && (known.has(lastMaze) || path.isAbsolute(lastMaze)) ? [lastMaze] : [];
  const mazes = [...new Set([...last, ...known])].map((maze) => ({
    label: path.basename(maze),
    description: path.isAbsolute(maze) ? path.dirname(maze) : own.includes(maze) ? "" : "bundled",
    maze,
  }));
  const other = { label: "Another file...", maze: undefined };
  const choice = await vscode.window.showQuickPick([...mazes, other], { placeHolder: "The maze to search" });
  if (choice !== other) return choice?.maze;
  const files = await vscode.window.showOpenDialog({ defaultUri: vscode.Uri.file(folder), openLabel: "Search" });
  return files?.[0]?.fsPath;
}

function show(maze: string, outcome: Outcome): void {
  if (panel === undefined) {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true };
    panel = vscode.window.createWebviewPanel("rlisp.replay", "Replay", place, options);
    panel.onDidDispose(() => (panel = undefined));
  } else {
    panel.reveal(undefined, true);
  }
  panel.title = `Replay of ${path.basename(maze)}`;
  panel.webview.html = webviewPage(outcome);
}

export async function showReplay(uri?: vscode.Uri): Promise<void> {
  const command = program();
  const file = command && (await savedFile(uri));
  const maze = file && (await chooseMaze(path.dirname(file)));
  if (!command || !file || !maze) return;
  lastMaze = maze;
  const progress = { location: vscode.ProgressLocation.Notification, title: "Searching the maze", cancellable: true };
  await vscode.window.withProgress(progress, async (_, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    try {
      show(maze, await solve(command, maze, file, cancel.signal));
    } catch (error) {
      if (!cancel.signal.aborted) throw error;
    }
  });
}
