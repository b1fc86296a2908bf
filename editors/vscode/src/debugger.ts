// Debugs with `rlisp dap`. With no launch configuration, F5 debugs the file in the editor.

import * as vscode from "vscode";
import { program, programWith, savedFile } from "./workspace";

/** A Lisp name. VS Code's own idea of a variable ends at a hyphen. */
const NAME = /[^\s()'`,";]+/;

const configurations: vscode.DebugConfigurationProvider = {
  async resolveDebugConfiguration(_folder, given) {
    if ((await programWith("dap")) === undefined) return undefined;
    if (given.program !== undefined) return given;
    const file = await savedFile();
    if (file === undefined) return undefined;
    // VS Code fills the variable in. A path written here might have a "${" of its own.
    return { ...given, type: "rlisp", request: "launch", name: given.name || "Debug this file", program: "${file}" };
  },
};

const adapters: vscode.DebugAdapterDescriptorFactory = {
  createDebugAdapterDescriptor() {
    const command = program();
    return command === undefined ? undefined : new vscode.DebugAdapterExecutable(command, ["dap"]);
  },
};

const hovers: vscode.EvaluatableExpressionProvider = {
  provideEvaluatableExpression(document, position) {
    const range = document.getWordRangeAtPosition(position, NAME);
    return range && new vscode.EvaluatableExpression(range);
  },
};

export function registerDebugger(): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugConfigurationProvider("rlisp", configurations),
    vscode.debug.registerDebugAdapterDescriptorFactory("rlisp", adapters),
    vscode.languages.registerEvaluatableExpressionProvider("lisp", hovers),
  ];
}
