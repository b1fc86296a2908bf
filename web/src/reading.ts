/** The text of a file or a zip, as the interpreter would read it. */

import { unzipSync } from "fflate";
import { reasonOf } from "./dom";
import { freeName, isLisp, objectionToFileName } from "./files";
import type { Instance } from "./instance";
import { immediate } from "./lisp";
import type { TextFile } from "./storage";

/** Browsers store about five million characters for a site. */
const MOST_BYTES = 2_000_000;
const MOST_ZIP_BYTES = 50_000_000;
const MOST_ZIP_FILES = 200;
/** What archivers and version control add to a folder. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.git\/|\.DS_Store$|Thumbs\.db$)|\/$/;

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
async function unpack(zip: Uint8Array): Promise<Contents> {
  const refusals: string[] = [];
  let [room, count] = [MOST_BYTES, 0];
  const unzipped = unzipSync(zip, {
    filter({ name, originalSize }) {
      if (CLUTTER.test(name.replaceAll("\\", "/"))) return false;
      const fits = originalSize <= room && count < MOST_ZIP_FILES;
      if (fits) [room, count] = [room - originalSize, count + 1];
      else refusals.push(`${name}: A zip may hold 2 MB in ${MOST_ZIP_FILES} files.`);
      return fits;
    },
  });
  let files: TextFile[] = [];
  for (const [path, bytes] of Object.entries(unzipped)) {
    const name = path.replaceAll("\\", "/").replace(/^(\.?\/)+/, "");
    try {
      files.push(await textFile(name, bytes));
    } catch (error) {
      refusals.push(`${name}: ${reasonOf(error)}`);
    }
  }
  if (files.some(({ name }) => isLisp(name))) files = unwrapped(files);
  const taken: string[] = [];
  for (const file of files) taken.push((file.name = freeName(file.name, taken)));
  if (files.length === 0) throw new Error(["It holds no text file.", ...refusals].join(" "));
  return { files, refusals };
}

/** There is at least one file. Throws, with a sentence that says why, if there would be none. */
export async function readContents(file: File): Promise<Contents> {
  const most = isZip(file.name) ? MOST_ZIP_BYTES : MOST_BYTES;
  if (file.size > most) throw new Error(`It is over ${most / 1e6} MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return isZip(file.name) ? unpack(bytes) : { files: [await textFile(file.name, bytes)], refusals: [] };
}
