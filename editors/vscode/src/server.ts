// Starts and stops `rlisp lsp`.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { offerSetting, program } from "./workspace";

const PROBE_MS = 10_000;

/** An older rlisp takes `lsp` for a file, and would only be seen to crash again and again. */
async function hasServer(command: string): Promise<boolean> {
  const help = promisify(execFile)(command, ["lsp", "--help"], { timeout: PROBE_MS });
  return help.then(({ stdout }) => /\blsp\b/.test(stdout), () => false);
}

export class Server {
  private client: LanguageClient | undefined;
  private readonly outputChannel = vscode.window.createOutputChannel("rlisp", { log: true });
  /** Restarts wait their turn, so that there is never a second server. */
  private turn = Promise.resolve();

  restart(): Promise<void> {
    this.turn = this.stop().then(() => this.start());
    return this.turn;
  }

  async stop(): Promise<void> {
    await this.turn;
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: Error) => this.outputChannel.warn(error.message));
  }

  private async start(): Promise<void> {
    const command = program();
    if (command === undefined) return;
    if (!(await hasServer(command))) {
      offerSetting(`${command} does not offer "rlisp lsp". Install a newer rlisp, or correct the setting rlisp.path.`);
      return;
    }
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "lisp" }));
    const options = { documentSelector, outputChannel: this.outputChannel };
    this.client = new LanguageClient("rlisp", "rlisp", { command, args: ["lsp"] }, options);
    // The client has shown the user any failure already.
    await this.client.start().catch((error: Error) => this.outputChannel.error(error));
  }
}
