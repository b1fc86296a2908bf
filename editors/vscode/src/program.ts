// Finds the rlisp program, and names files for its command line.

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

const PROBE_MS = 10_000;

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The absolute path that `setting` stands for. A relative path starts at `base`. */
export function findProgram(setting: string, base: string = homedir()): string | undefined {
  const name = setting.replace(/^~(?=[/\\])/, homedir);
  // An editor that was started from the desktop may lack the folders that a shell adds to PATH.
  const usual = [".cargo", ".local"].map((folder) => path.join(homedir(), folder, "bin"));
  const searched = [...(process.env.PATH ?? "").split(path.delimiter), ...usual];
  const folders = name === path.basename(name) ? searched.filter((f) => path.isAbsolute(f)) : [base];
  const suffixes = process.platform === "win32" ? [".exe", ""] : [""];
  return folders
    .flatMap((folder) => suffixes.map((suffix) => path.resolve(folder, name + suffix)))
    .find(isProgram);
}

/** An older rlisp takes a subcommand that it lacks for a file, and would only be seen to crash. */
export async function hasSubcommand(command: string, name: string): Promise<boolean> {
  const help = promisify(execFile)(command, [name, "--help"], { timeout: PROBE_MS });
  return help.then(({ stdout }) => stdout.includes(` ${name}`), () => false);
}

/** A file's name as an argument that cannot be taken for an option. */
export function fileArgument(name: string): string {
  return name.startsWith("-") ? `./${name}` : name;
}
