import * as vscode from "vscode";
import { registerDebugger } from "./debugger";
import { showReplay } from "./replay";
import { Server } from "./server";
import { runFile, sendForm } from "./terminals";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server();
  const restart = (): void => void server?.restart();
  context.subscriptions.push(
    vscode.commands.registerCommand("rlisp.runFile", runFile),
    vscode.commands.registerCommand("rlisp.sendForm", sendForm),
    vscode.commands.registerCommand("rlisp.showReplay", showReplay),
    vscode.commands.registerCommand("rlisp.restartServer", restart),
    ...registerDebugger(),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("rlisp.path")) restart();
    }),
  );
  if (vscode.workspace.isTrusted) restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
