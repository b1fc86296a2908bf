// Starts and stops `rlisp lsp`.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { programWith } from "./workspace";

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
    const command = await programWith("lsp");
    if (command === undefined) return;
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "lisp" }));
    const options = { documentSelector, outputChannel: this.outputChannel };
    this.client = new LanguageClient("rlisp", "rlisp", { command, args: ["lsp"] }, options);
    // The client has shown the user any failure already.
    await this.client.start().catch((error: Error) => this.outputChannel.error(error));
  }
}
