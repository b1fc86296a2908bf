/** The text of a file or a zip, as the interpreter would read it. */

import { reasonOf } from "./dom";
import { freeName, isLisp, objectionToFileName } from "./files";
import type { Instance } from "./instance";
import { immediate } from "./lisp";
import type { TextFile } from "./storage";

/** Browsers store about five million characters for a site. */
const MOST_BYTES = 2_000_000;
const MOST_ZIP_BYTES = 50_000_000;
const MOST_ZIP_FILES = 200;
/** What archivers, file managers and version control add to a folder. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.git\/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)|\/$/;

export interface Contents {
  files: TextFile[];
  /** Why each other file of a zip was left out. */
  refusals: string[];
}

let decoder: Instance | null = null;

export const isZip = (name: string): boolean => /\.zip$/i.test(name);

async function textFile(name: string, bytes: Uint8Array): Promise<TextFile> {
  const objection = objectionToFileName(name);
  if (objection) throw new Error(objection);
  decoder ??= await immediate();
  const text = decoder.askNow("decode", { bytes: Array.from(bytes) });
  if (text === null) throw new Error("It is not text.");
  return { name, text };
}

/** Without the folders that hold them all. */
function unwrapped(files: TextFile[]): TextFile[] {
  const folder = /^[^/]+\//.exec(files[0]?.name ?? "")?.[0];
  if (!folder || !files.every(({ name }) => name.startsWith(folder))) return files;
  return unwrapped(files.map(({ name, text }) => ({ name: name.slice(folder.length), text })));
}

/** A project loses the folder that it came in. Data keeps it, since a program names it in its paths. */
async function unpack(zip: Blob): Promise<Contents> {
  const { filesOf } = await import("./unzip").catch((cause: unknown) => {
    throw new Error("The page could not fetch its zip reader. Reload it when you are online.", { cause });
  });
  const refusals: string[] = [];
  let files: TextFile[] = [];
  let room = MOST_BYTES;
  for (const { name, size, read } of await filesOf(zip)) {
    if (CLUTTER.test(name)) continue;
    try {
      if (size > room || files.length === MOST_ZIP_FILES) throw new Error(`A zip may hold 2 MB in ${MOST_ZIP_FILES} files.`);
      files.push(await textFile(name, await read()));
      room -= size;
    } catch (error) {
      refusals.push(`${name}: ${reasonOf(error)}`);
    }
  }
  if (files.some(({ name }) => isLisp(name))) files = unwrapped(files);
  const taken: string[] = [];
  for (const file of files) taken.push((file.name = freeName(file.name, taken)));
  if (files.length === 0) throw new Error(refusals.join(" ") || "It holds no file.");
  return { files, refusals };
}

/** There is at least one file. Throws, with a sentence that says why, if there would be none. */
export async function readContents(file: File): Promise<Contents> {
  const most = isZip(file.name) ? MOST_ZIP_BYTES : MOST_BYTES;
  if (file.size > most) throw new Error(`It is over ${most / 1e6} MB.`);
  if (isZip(file.name)) return unpack(file);
  return { files: [await textFile(file.name, new Uint8Array(await file.arrayBuffer()))], refusals: [] };
}
