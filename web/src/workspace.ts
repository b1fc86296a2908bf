/** The open project, saved as it changes and kept in step with other tabs. */

import { freeName } from "./files";
import type { Breakpoints, Project } from "./protocol";
import * as storage from "./storage";
import type { StoredFile, StoredHandout, StoredProject, TextFile } from "./storage";

export type ProjectFiles = StoredProject["files"];

/** A project always has a file, so this takes the place of the last. */
const BLANK: TextFile = { name: "untitled.lisp", text: "" };

/** Storing a project of more characters than this at every key would slow the typing. */
const LARGE_PROJECT = 500_000;
const LARGE_SAVE_MILLISECONDS = 1000;

interface Listeners {
  /** Another project was opened. */
  switched: (() => void)[];
  /** The open project's name, files, texts, breakpoints or painting changed. */
  changed: (() => void)[];
  /** Another tab changed the project at the same time, so this tab's version became a copy. */
  forked: (() => void)[];
}

export class Workspace {
  #id = "";
  #project: StoredProject = { name: "", files: [], revision: "", parent: null };
  /** Whether this tab wrote the open revision. If not, it has nothing to lose to another. */
  #isAuthor = false;
  /** Projects that storage refused, which live on until the page closes. */
  #unsaved = new Map<string, StoredProject>();
  /** The timer of a large project's next save, while it has changes that wait for that. */
  #dueSave = 0;
  #listeners: Listeners = { switched: [], changed: [], forked: [] };

  constructor() {
    addEventListener("storage", ({ key, newValue }) => {
      if (key === null || key === storage.projectKey(this.#id)) this.#follow(newValue);
    });
    for (const leaving of ["beforeunload", "pagehide", "blur", "visibilitychange"]) addEventListener(leaving, () => this.#saveIfDue());
  }

  on(event: keyof Listeners, listener: () => void): void {
    this.#listeners[event].push(listener);
  }

  get id(): string {
    return this.#id;
  }

  get name(): string {
    return this.#project.name;
  }

  get fileNames(): string[] {
    return this.#project.files.map((file) => file.name);
  }

  get painting(): TextFile | undefined {
    return this.#project.painting;
  }

  get isSaveDue(): boolean {
    return this.#dueSave !== 0;
  }

  get unsaved(): StoredProject[] {
    return [...this.#unsaved.values()];
  }

  get handout(): StoredHandout | undefined {
    return this.#project.handout;
  }

  /** The project as the interpreter takes it. */
  project(): Project {
    return { files: Object.fromEntries(this.#project.files.map(({ name, text }) => [name, text])), handout: this.handout };
  }

  /** Whether a file is the instructor's, which only a new hand-out may change. */
  isGiven(name: string): boolean {
    return this.handout?.given.includes(name) ?? false;
  }

  text(name: string): string | undefined {
    return this.#file(name)?.text;
  }

  breakpointsIn(name: string): number[] {
    return this.#file(name)?.breakpoints ?? [];
  }

  breakpoints(): Breakpoints {
    return Object.fromEntries(this.#project.files.flatMap(({ name, breakpoints }) => (breakpoints ? [[name, breakpoints]] : [])));
  }

  /** Every project that can be read, by its id. */
  projects(): Map<string, StoredProject> {
    this.#saveIfDue();
    const stored = storage.projectIds().flatMap((id) => {
      const project = storage.parseProject(storage.readProject(id) ?? "");
      return project ? [[id, project] as const] : [];
    });
    return new Map([...stored, ...this.#unsaved]);
  }

  /** What is stored for each project that is corrupt or of a later version. Nothing writes over these. */
  unreadable(): { id: string; stored: string }[] {
    const all = storage.projectIds().map((id) => ({ id, stored: storage.readProject(id) ?? "" }));
    return all.filter(({ stored }) => !storage.parseProject(stored));
  }

  /** False if there is no such project. */
  open(id: string): boolean {
    const project = this.projects().get(id);
    if (!project) return false;
    [this.#id, this.#project, this.#isAuthor] = [id, project, false];
    storage.changeSettings({ project: id });
    this.#emit("switched", "changed");
    return true;
  }

  /** Opens a new project, or one that has just these files already. */
  create(name: string, files: ProjectFiles, handout?: StoredHandout): void {
    const contents = JSON.stringify([files, handout]);
    const same = [...this.projects()].find(([, project]) => JSON.stringify([project.files, project.handout]) === contents);
    if (same && this.open(same[0])) return;
    this.#becomeNew({ name, files, handout });
    this.#emit("switched", "changed");
  }

  /**
   * Takes the instructor's files from a newer hand-out, and any other that the project lacks. A file of
   * the student's that has the name of a new one of the instructor's is renamed. True if anything changed.
   */
  updateHandout(handout: StoredHandout, fresh: ProjectFiles): boolean {
    const taken = [...this.fileNames, ...fresh.map(({ name }) => name)];
    const files = this.#project.files.flatMap((file) => {
      const isGivenNow = handout.given.includes(file.name);
      if (!this.isGiven(file.name)) return isGivenNow ? { ...file, name: freeName(file.name, taken) } : file;
      const newer = fresh.find(({ name }) => name === file.name);
      return isGivenNow && newer ? { ...file, text: newer.text } : [];
    });
    const isLacking = ({ name }: TextFile): boolean => !files.some((file) => file.name === name);
    const isWanted = ({ name }: TextFile): boolean => handout.given.includes(name) || handout.handIn.includes(name);
    files.push(...fresh.filter(isLacking).filter(isWanted));
    if (JSON.stringify([files, handout]) === JSON.stringify([this.#project.files, this.handout])) return false;
    this.#change({ files, handout });
    // The editor knows which files are read-only from when it first showed them.
    this.#emit("switched", "changed");
    return true;
  }

  rename(name: string): void {
    this.#change({ name });
  }

  /** Deletes a project other than the open one, and gives what brings it back. */
  remove(id: string): () => void {
    const [project, stored] = [this.projects().get(id), storage.readProject(id)];
    this.#unsaved.delete(id);
    storage.removeProject(id);
    // That may have made room.
    for (const [other, unsaved] of [...this.#unsaved]) {
      if (other !== this.#id && this.#isLatest(other, unsaved)) this.#store(other, unsaved);
    }
    if (this.#unsaved.has(this.#id)) this.#change({});
    else this.#emit("changed");
    return () => {
      // A tab that has it open has brought it back already, and may have changed it since.
      const place = storage.readProject(id) === null ? id : storage.newId();
      if (project) this.#store(place, project);
      else if (stored !== null) storage.restoreProject(place, stored);
      this.#emit("changed");
    };
  }

  paint(painting: TextFile | undefined): void {
    this.#change({ painting });
  }

  /** Of an instructor's file, only the breakpoints can change. */
  write(name: string, text: string, breakpoints: number[] = []): void {
    const [old, { files }] = [this.#file(name), this.#project];
    if (this.isGiven(name) && text !== old?.text) return;
    const written = storage.storedFile(name, text, breakpoints);
    if (!old) return this.#change({ files: [...files, written] });
    if (old.text === text && this.breakpointsIn(name).join() === breakpoints.join()) return;
    this.#edit(files.map((file) => (file === old ? written : file)));
  }

  renameFile(from: string, name: string): void {
    this.#change({ files: this.#project.files.map((file) => (file.name === from ? { ...file, name } : file)) });
  }

  /** Gives what brings it back into this project, which then opens. That gives the name that it got. */
  removeFile(name: string): () => string {
    const [id, before] = [this.#id, this.#project];
    const [position, text] = [this.fileNames.indexOf(name), this.text(name) ?? ""];
    const rest = before.files.filter((file) => file.name !== name);
    this.#change({ files: rest.length > 0 ? rest : [BLANK] });
    return () => {
      if (id !== this.#id && !this.open(id)) {
        this.create(before.name, [{ name, text }]);
        return name;
      }
      const isStandIn = (file: TextFile): boolean => rest.length === 0 && file.name === BLANK.name && file.text === "";
      const files = this.#project.files.filter((file) => !isStandIn(file));
      const restored = { ...before.files[position], name: freeName(name, files.map((file) => file.name)), text };
      this.#change({ files: files.toSpliced(position, 0, restored) });
      return restored.name;
    };
  }

  #file(name: string): StoredFile | undefined {
    return this.#project.files.find((file) => file.name === name);
  }

  #emit(...events: (keyof Listeners)[]): void {
    for (const event of events) for (const listener of this.#listeners[event]) listener();
  }

  #edit(files: ProjectFiles): void {
    if (files.reduce((size, { text }) => size + text.length, 0) <= LARGE_PROJECT) return this.#change({ files });
    this.#project = { ...this.#project, files };
    this.#dueSave ||= window.setTimeout(() => this.#saveIfDue(), LARGE_SAVE_MILLISECONDS);
    this.#emit("changed");
  }

  #saveIfDue(): void {
    if (this.isSaveDue) this.#change({});
  }

  /** False if there was none. */
  #cancelDueSave(): boolean {
    const wasDue = this.isSaveDue;
    clearTimeout(this.#dueSave);
    this.#dueSave = 0;
    return wasDue;
  }

  #change(change: Partial<StoredProject>): void {
    this.#cancelDueSave();
    this.#project = { ...this.#project, ...change };
    if (this.#isLatest(this.#id, this.#project)) this.#save();
    else this.#fork();
    this.#emit("changed");
  }

  /** Whether storing `project` would write over nothing that it lacks. */
  #isLatest(id: string, project: StoredProject): boolean {
    const stored = storage.readProject(id);
    return stored === null || storage.parseProject(stored)?.revision === project.revision;
  }

  /** Gives the new revision, or null if storage refused it. */
  #store(id: string, project: StoredProject): StoredProject | null {
    const next = { ...project, revision: storage.newId(), parent: project.revision };
    try {
      storage.writeProject(id, next);
      this.#unsaved.delete(id);
      return next;
    } catch {
      this.#unsaved.set(id, project);
      return null;
    }
  }

  #save(): void {
    const saved = this.#store(this.#id, this.#project);
    if (saved) [this.#project, this.#isAuthor] = [saved, true];
  }

  #becomeNew(contents: Pick<StoredProject, "name" | "files" | "painting" | "handout">): void {
    const name = freeName(contents.name, [...this.projects().values()].map((project) => project.name));
    [this.#id, this.#project] = [storage.newId(), { ...contents, name, revision: "", parent: null }];
    this.#save();
    storage.changeSettings({ project: this.#id });
  }

  #fork(): void {
    this.#unsaved.delete(this.#id);
    this.#becomeNew({ ...this.#project, name: `${this.name} (copy)` });
    this.#emit("forked");
  }

  /** Takes up what another tab stored. */
  #follow(stored: string | null): void {
    const theirs = storage.parseProject(stored ?? "");
    const hasUnsaved = this.#cancelDueSave() || this.#unsaved.has(this.#id);
    const losesNothing = !hasUnsaved && (!this.#isAuthor || theirs?.parent === this.#project.revision);
    // A project that is open here outlives its deletion there.
    if (stored === null) this.#save();
    else if (theirs && losesNothing) [this.#project, this.#isAuthor] = [theirs, false];
    else this.#fork();
    this.#emit("changed");
  }
}
