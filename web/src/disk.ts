/** Files and zips, from the user's disk and to it. */

import { strToU8, unzipSync, zipSync } from "fflate";
import { askText, choose, notify } from "./dialogs";
import { element, reasonOf } from "./dom";
import type { Editor } from "./editor";
import { changeSettings, type Project, readSettings, type TextFile } from "./storage";
import { textOf } from "./text";
import { freeName, type ProjectFiles, type Workspace } from "./workspace";

export const ASSIGNMENT_FILES = ["maze.lisp", "search.lisp"];
/** Browsers store about five million characters for a site. */
const MOST_BYTES = 2_000_000;
const MOST_ZIP_BYTES = 50_000_000;
const MOST_ZIP_FILES = 200;
/** What archivers and version control add to a folder. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.git\/|\.DS_Store$|Thumbs\.db$)|\/$/;

export function objectionToFileName(name: string): string | null {
  if (name === "") return "A file needs a name.";
  if (name.length > 200) return "A name has at most 200 characters.";
  if (/[\\\p{Cc}]/u.test(name) || /^<.*>$/.test(name) || name.split("/").some((part) => /^\.{0,2}$/.test(part))) {
    return "A name looks like maze.lisp or mazes/tiny.lay.";
  }
  return null;
}

async function textFile(name: string, bytes: Uint8Array): Promise<TextFile> {
  const objection = objectionToFileName(name);
  const text = objection ? null : await textOf(bytes);
  if (text === null) throw new Error(objection ?? "It is not text.");
  return { name, text };
}

/** The text files, without the folders that hold them all, and why each other file was left out. */
async function unpack(zip: Uint8Array): Promise<{ files: ProjectFiles; refusals: string[] }> {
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
  let files: ProjectFiles = [];
  for (const [path, bytes] of Object.entries(unzipped)) {
    const name = path.replaceAll("\\", "/").replace(/^(\.?\/)+/, "");
    try {
      files.push(await textFile(name, bytes));
    } catch (error) {
      refusals.push(`${name}: ${reasonOf(error)}`);
    }
  }
  for (;;) {
    const folder = /^[^/]+\//.exec(files[0]?.name ?? "")?.[0];
    if (!folder || !files.every(({ name }) => name.startsWith(folder))) break;
    files = files.map(({ name, text }) => ({ name: name.slice(folder.length), text }));
  }
  const taken: string[] = [];
  for (const file of files) taken.push((file.name = freeName(file.name, taken)));
  return { files, refusals };
}

/** Asks before it replaces a file. The editor's Undo takes a replacement back. */
async function add(workspace: Workspace, editor: Editor, { name, text }: TextFile): Promise<void> {
  if ((workspace.text(name) ?? text) !== text) {
    const other = freeName(name, workspace.fileNames);
    const explanation = element("p", {}, `If you keep both, the one from your disk becomes ${other}.`);
    const choice = await choose(`This project already has ${name}`, [explanation], ["Keep both", "Replace"]);
    if (choice === null) return;
    if (choice === "Keep both") name = other;
  }
  editor.write(name, text);
  editor.show(name);
}

/** A zip with Lisp in it becomes a project. Anything else, such as a zip of mazes, joins the open one. */
export async function openFiles(workspace: Workspace, editor: Editor, chosen: File[]): Promise<void> {
  for (const file of chosen) {
    try {
      const isZip = /\.zip$/i.test(file.name);
      const most = isZip ? MOST_ZIP_BYTES : MOST_BYTES;
      if (file.size > most) throw new Error(`It is over ${most / 1e6} MB.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const { files, refusals } = isZip ? await unpack(bytes) : { files: [await textFile(file.name, bytes)], refusals: [] };
      if (refusals.length > 0) notify(`Left out of ${file.name}: ${refusals.join(" ")}`);
      if (files.length === 0) throw new Error("It holds no text file.");
      if (isZip && files.some(({ name }) => isLisp(name))) {
        workspace.create(file.name.slice(0, -".zip".length), files);
        continue;
      }
      for (const opened of files) await add(workspace, editor, opened);
    } catch (error) {
      notify(`${file.name} could not be opened. ${reasonOf(error)}`);
    }
  }
}

export function isLisp(name: string): boolean {
  return /\.(lisp|lsp|cl)$/i.test(name);
}

export function saveToDisk(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function saveZip(name: string, folders: [folder: string, files: ProjectFiles][]): void {
  const entries = folders.flatMap(([folder, files]) => files.map(({ name, text }) => [`${folder}/${name}`, strToU8(text)] as const));
  saveToDisk(`${name}.zip`, new Uint8Array(zipSync(Object.fromEntries(entries))));
}

/** One zip, with a folder for each project. A painting becomes a file. */
export function saveProjects(projects: Project[]): void {
  // Most disks ignore case, and some allow few characters in a name.
  const taken: string[] = [];
  const folders = projects.map(({ name, files, painting }): [string, ProjectFiles] => {
    const folder = freeName(name.toLowerCase().replace(/[^\p{L}\d]+/gu, "-"), taken);
    taken.push(folder);
    if (!painting) return [folder, files];
    return [folder, [...files, { name: freeName("painting.lay", files.map((file) => file.name)), text: painting.text }]];
  });
  saveZip("work", folders);
}

/** The assignment asks for its two files in a folder that is named for the student's Net ID. */
export async function download(workspace: Workspace): Promise<void> {
  const missing = ASSIGNMENT_FILES.filter((name) => !workspace.fileNames.includes(name));
  const others = workspace.fileNames.filter((name) => !ASSIGNMENT_FILES.includes(name));
  const everything = element("input", { type: "checkbox" });
  // Work may be split over more files than the two, but the starter's tests are no part of it.
  everything.checked = missing.length > 0 || others.some((name) => isLisp(name) && name !== "tests.lisp");
  everything.disabled = missing.length > 0;
  const contents = missing.length > 0
    ? element("p", { class: "objection" }, `The assignment asks for ${missing.join(" and ")}, which this project lacks.`)
    : element("p", { class: "muted" }, "The zip holds maze.lisp and search.lisp in a folder of that name.");
  const netId = await askText({
    title: "Download your work",
    label: "Your Net ID",
    value: readSettings().netId,
    action: "Download",
    objection: (answer) => (/^[\p{L}\d][\p{L}\d._-]*$/u.test(answer) ? null : "A Net ID has letters and digits, such as abc123."),
    more: others.length > 0 ? [contents, element("label", {}, everything, ` Include ${others.join(", ")}`)] : [contents],
  });
  if (netId === null) return;
  changeSettings({ netId });
  const names = workspace.fileNames.filter((name) => everything.checked || !others.includes(name));
  saveZip(netId, [[netId, names.map((name) => ({ name, text: workspace.text(name) ?? "" }))]]);
}
