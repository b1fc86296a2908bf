/** Saving to the user's disk. */

import { strToU8, zipSync } from "fflate";
import { askText, notify } from "./dialogs";
import { element, reasonOf } from "./dom";
import { freeName, isLisp } from "./files";
import { immediate } from "./lisp";
import type { Submission } from "./protocol";
import { changeSettings, readSettings, type StoredProject } from "./storage";
import type { ProjectFiles, Workspace } from "./workspace";

const list = new Intl.ListFormat("en-GB");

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
export function saveProjects(projects: Pick<StoredProject, "name" | "files" | "painting">[]): void {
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

/** The assignment's files, in a folder that is named for the student's Net ID. */
export async function download(workspace: Workspace): Promise<void> {
  const project = workspace.project();
  let submission: Submission;
  try {
    submission = (await immediate()).askNow("submission", { project });
  } catch (error) {
    notify(`The assignment's files could not be picked out, so the zip has them all. ${reasonOf(error)}`);
    saveProjects([{ name: workspace.name, files: Object.entries(project.files).map(([name, text]) => ({ name, text })) }]);
    return;
  }
  const { missing, needed, others } = submission;
  const everything = element("input", { type: "checkbox" });
  // A program may load a file by a name that it computes, but tests are no part of it.
  everything.checked = missing.length > 0 || others.some(({ file }) => isLisp(file) && !/tests\.lisp$/.test(file));
  everything.disabled = missing.length > 0;
  const paragraphs = [
    missing.length > 0 && element("p", { class: "objection" }, `The assignment asks for ${list.format(missing)}, which this project lacks.`),
    needed.length > 0 && element("p", { class: "muted" }, `The zip holds ${list.format(needed.map(({ path }) => path))} in a folder of that name.`),
    others.length > 0 && element("label", {}, everything, ` Include ${others.map(({ file }) => file).join(", ")}`),
  ];
  const netId = await askText({
    title: "Download your work",
    label: "Your Net ID",
    value: readSettings().netId,
    action: "Download",
    objection: (answer) => (/^[\p{L}\d][\p{L}\d._-]*$/u.test(answer) ? null : "A Net ID has letters and digits, such as abc123."),
    more: paragraphs.filter((paragraph) => paragraph !== false),
  });
  if (netId === null) return;
  changeSettings({ netId });
  const entries = everything.checked ? [...needed, ...others] : needed;
  saveZip(netId, [[netId, entries.map(({ file, path }) => ({ name: path, text: project.files[file] ?? "" }))]]);
}
