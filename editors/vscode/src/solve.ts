// Runs `rlisp solve`, and gathers its page, its findings and its messages.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { fileArgument } from "./program";

const TIMEOUT_SECONDS = 60;
/** A search may print without end. An error comes last, so the end is what is kept. */
const MESSAGE_LIMIT = 20_000;

/** The part of a line of `rlisp solve --json` that the replay itself does not show. */
export interface Search {
  algorithm: string;
  bundled?: string[];
  findings?: { message: string }[];
}

export interface Outcome {
  /** Absent if an error came first. */
  page?: string;
  searches: Search[];
  /** Errors, notes, and what the program printed. */
  messages: string;
}

/** The assignment's files that are beside `file`. With neither, `file` itself is the program. */
export function filesToLoad(file: string): string[] {
  const usual = ["maze.lisp", "search.lisp"].filter((name) => existsSync(path.join(path.dirname(file), name)));
  return usual.length > 0 ? usual : [path.basename(file)];
}

function searchesIn(output: string): Search[] {
  const lines = output.split("\n").slice(0, -1);
  return lines.filter((line) => line.startsWith('{"algorithm"')).map((line) => JSON.parse(line) as Search);
}

export async function solve(command: string, maze: string, file: string, signal: AbortSignal): Promise<Outcome> {
  const scratch = await mkdtemp(path.join(tmpdir(), "rlisp-"));
  try {
    const pageFile = path.join(scratch, "replay.html");
    const loads = filesToLoad(file).flatMap((name) => ["--load", fileArgument(name)]);
    const options = ["-a", "all", "--json", "--html", pageFile, "--timeout", `${TIMEOUT_SECONDS}`];
    const child = spawn(command, ["solve", fileArgument(maze), ...loads, ...options], {
      cwd: path.dirname(file),
      stdio: ["ignore", "pipe", "pipe"],
      signal,
    });
    let [output, messages] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      messages += text;
      if (messages.length > MESSAGE_LIMIT) messages = `(earlier output left out)\n${messages.slice(-MESSAGE_LIMIT)}`;
    });
    await once(child, "close");
    const page = existsSync(pageFile) ? await readFile(pageFile, "utf8") : undefined;
    if (!page) messages ||= `rlisp ended with ${child.signalCode ?? `status ${child.exitCode}`}.`;
    return { page, searches: searchesIn(output), messages };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
