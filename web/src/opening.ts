/** Opening files and zips from the user's disk, and a hand-out from a link. */

import { choose, notify } from "./dialogs";
import { element, reasonOf } from "./dom";
import type { Editor } from "./editor";
import { freeName, isLisp } from "./files";
import { Lisp } from "./lisp";
import type { Handout } from "./protocol";
import { isZip, readContents } from "./reading";
import type { TextFile } from "./storage";
import type { Workspace } from "./workspace";

const LINK_PARAMETER = "assignment";

/** Asks before it replaces a file. The editor's Undo takes a replacement back. Gives the name that it got. */
async function add(workspace: Workspace, editor: Editor, { name, text }: TextFile): Promise<string | null> {
  if ((workspace.text(name) ?? text) !== text) {
    const other = freeName(name, workspace.fileNames);
    const explanation = element("p", {}, `If you keep both, the one from your disk becomes ${other}.`);
    const choices = workspace.isGiven(name) ? ["Keep both"] : ["Keep both", "Replace"];
    const choice = await choose(`This project already has ${name}`, [explanation], choices);
    if (choice === null) return null;
    if (choice === "Keep both") name = other;
  }
  editor.write(name, text);
  return name;
}

async function read(file: File): Promise<TextFile[]> {
  const { files, refusals } = await readContents(file);
  if (refusals.length > 0) notify(`Left out of ${file.name}: ${refusals.join(" ")}`);
  return files;
}

/** Null if `files` are not a hand-out. Reading one loads its tests, so that has a worker. */
async function readHandout(files: TextFile[]): Promise<Handout | null> {
  const lisp = new Lisp();
  const request = { files: Object.fromEntries(files.map(({ name, text }) => [name, text])) };
  return lisp.ask("readHandout", request).finally(() => lisp.terminate());
}

/** The files to hand in come first. */
function inTabOrder(files: TextFile[], { handIn, given }: Handout): TextFile[] {
  const rank = ({ name }: TextFile): number => (handIn.includes(name) ? handIn.indexOf(name) : handIn.length + Number(given.includes(name)));
  return files.toSorted((a, b) => rank(a) - rank(b));
}

async function openZipAsProject(workspace: Workspace, name: string, files: TextFile[]): Promise<void> {
  const handout = await readHandout(files).catch((error: unknown) => {
    notify(`${name} is opened as a plain project, since its assignment cannot be read. ${reasonOf(error)}`);
    return null;
  });
  if (handout) workspace.create(handout.title, inTabOrder(files, handout), handout);
  else workspace.create(name.slice(0, -".zip".length), files);
}

/** A zip with Lisp in it becomes a project. Anything else, such as a zip of mazes, joins the open one. */
export async function openFiles(workspace: Workspace, editor: Editor, chosen: File[]): Promise<void> {
  for (const file of chosen) {
    try {
      const files = await read(file);
      if (isZip(file.name) && files.some(({ name }) => isLisp(name))) {
        await openZipAsProject(workspace, file.name, files);
        continue;
      }
      let last: string | null = null;
      for (const opened of files) last = (await add(workspace, editor, opened)) ?? last;
      if (last !== null) editor.show(last);
    } catch (error) {
      notify(`${file.name} could not be opened. ${reasonOf(error)}`);
    }
  }
}

/** What the page's address names as its assignment, if anything. */
export function linkedAssignment(): string | null {
  return new URLSearchParams(location.search).get(LINK_PARAMETER);
}

async function fetchHandout(url: URL): Promise<{ handout: Handout; files: TextFile[] }> {
  const response = await fetch(url, { mode: "same-origin", cache: "no-cache" });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const files = await read(new File([await response.blob()], "the hand-out.zip"));
  const handout = await readHandout(files);
  if (!handout) throw new Error("It is not a zip that `rlisp handout` wrote.");
  return { handout, files: inTabOrder(files, handout) };
}

/**
 * Opens the hand-out at `link` as a project. If that was done before, the same project opens, and only
 * the instructor's files are brought up to date.
 */
export async function openLink(workspace: Workspace, link: string): Promise<void> {
  const url = URL.parse(link, location.href);
  if (url?.origin !== location.origin) {
    notify(`The assignment ${link} was not opened: a link can only name a file of this site.`);
    return;
  }
  const address = url.pathname;
  const openEarlier = (): boolean => {
    const earlier = [...workspace.projects()].filter(([, project]) => project.handout?.address === address).map(([id]) => id);
    return earlier.includes(workspace.id) || earlier.some((id) => workspace.open(id));
  };
  const wasOpened = openEarlier();
  try {
    const { handout, files } = await fetchHandout(url);
    // Another tab may have opened the link meanwhile.
    if (!openEarlier()) workspace.create(handout.title, files, { ...handout, address });
    else if (workspace.updateHandout({ ...handout, address }, files)) notify("The assignment's files were brought up to date. Yours are as you left them.");
  } catch (error) {
    notify(`The assignment ${link} could not be ${wasOpened ? "checked for changes" : "opened"}. ${reasonOf(error)}`);
    if (!wasOpened) return;
  }
  // A reload is to show whichever project is open by then.
  const here = new URL(location.href);
  here.searchParams.delete(LINK_PARAMETER);
  history.replaceState(null, "", here);
}
