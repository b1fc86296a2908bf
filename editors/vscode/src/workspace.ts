// What must hold before rlisp is started: trust, the program, and saved files.

import * as path from "node:path";
import * as vscode from "vscode";
import { findProgram, hasSubcommand } from "./program";

/** Shows `message` with a button that runs a command, and does not wait for an answer. */
function offer(message: string, button: string, command: string, ...args: string[]): void {
  void vscode.window.showErrorMessage(message, button).then((choice) => {
    if (choice) void vscode.commands.executeCommand(command, ...args);
  });
}

function offerSetting(message: string): void {
  offer(message, "Set the Path", "workbench.action.openSettings", "rlisp.path");
}

/** The program, if it may be run. Otherwise the user is told why not. */
export function program(): string | undefined {
  if (!vscode.workspace.isTrusted) {
    offer("rlisp runs nothing until you trust this folder.", "Manage Trust", "workbench.trust.manage");
    return undefined;
  }
  const setting = vscode.workspace.getConfiguration("rlisp").get<string>("path")?.trim() || "rlisp";
  const found = findProgram(setting, vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
  if (found === undefined) {
    offerSetting(`Cannot find the program "${setting}". Install rlisp, or put its path in the setting rlisp.path.`);
  }
  return found;
}

/** The program, if it may be run and has this subcommand. Otherwise the user is told why not. */
export async function programWith(subcommand: string): Promise<string | undefined> {
  const command = program();
  if (command === undefined || (await hasSubcommand(command, subcommand))) return command;
  offerSetting(`${command} does not offer "rlisp ${subcommand}". Install a newer rlisp, or correct the setting rlisp.path.`);
  return undefined;
}

/**
 * The path of the file that a command is for, once it and the files beside it are saved.
 * An editor's button passes `uri`; a key does not.
 */
export async function savedFile(uri?: vscode.Uri): Promise<string | undefined> {
  const target = uri ?? vscode.window.activeTextEditor?.document.uri;
  if (target?.scheme !== "file") {
    void vscode.window.showErrorMessage("rlisp needs a file on disk. Save this one first.");
    return undefined;
  }
  const folder = path.dirname(target.fsPath);
  for (const document of vscode.workspace.textDocuments) {
    const isBeside = document.uri.scheme === "file" && path.dirname(document.fileName) === folder;
    if (isBeside && document.isDirty && !(await document.save())) {
      void vscode.window.showErrorMessage(`Nothing was run, since ${document.fileName} could not be saved.`);
      return undefined;
    }
  }
  return target.fsPath;
}
