/** The open project, saved at every change and kept in step with other tabs. */

import type { Files } from "./protocol";
import * as storage from "./storage";
import type { Project, TextFile } from "./storage";

export type ProjectFiles = Project["files"];

/** A project always has a file, so this takes the place of the last. */
const BLANK: TextFile = { name: "untitled.lisp", text: "" };

interface Listeners {
  /** Another project was opened. */
  switched: (() => void)[];
  /** The open project's name, files, texts or painting changed. */
  changed: (() => void)[];
  /** Another tab changed the project at the same time, so this tab's version became a copy. */
  forked: (() => void)[];
}

/** `wanted`, or else the first of "wanted-2", "wanted-3" and so on that is free, before any extension. */
export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let count = 2; taken.includes(name); count++) name = wanted.replace(/(\.\w+)?$/, `-${count}$1`);
  return name;
}

export class Workspace {
  #id = "";
  #project: Project = { name: "", files: [], revision: "", parent: null };
  /** Whether this tab wrote the open revision. If not, it has nothing to lose to another. */
  #isAuthor = false;
  /** Projects that storage refused, which live on until the page closes. */
  #unsaved = new Map<string, Project>();
  #listeners: Listeners = { switched: [], changed: [], forked: [] };

  constructor() {
    addEventListener("storage", ({ key, newValue }) => {
      if (key === null || key === storage.projectKey(this.#id)) this.#follow(newValue);
    });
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

  get unsaved(): Project[] {
    return [...this.#unsaved.values()];
  }

  files(): Files {
    return Object.fromEntries(this.#project.files.map(({ name, text }) => [name, text]));
  }

  text(name: string): string | undefined {
    return this.#project.files.find((file) => file.name === name)?.text;
  }

  /** Every project that can be read, by its id. */
  projects(): Map<string, Project> {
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
  create(name: string, files: ProjectFiles): void {
    const same = [...this.projects()].find(([, project]) => JSON.stringify(project.files) === JSON.stringify(files));
    if (same && this.open(same[0])) return;
    this.#becomeNew({ name, files });
    this.#emit("switched", "changed");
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

  write(name: string, text: string): void {
    const [old, { files }] = [this.text(name), this.#project];
    if (old === undefined) this.#change({ files: [...files, { name, text }] });
    else if (old !== text) this.#change({ files: files.map((file) => (file.name === name ? { name, text } : file)) });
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
      const restored = { name: freeName(name, files.map((file) => file.name)), text };
      this.#change({ files: files.toSpliced(position, 0, restored) });
      return restored.name;
    };
  }

  #emit(...events: (keyof Listeners)[]): void {
    for (const event of events) for (const listener of this.#listeners[event]) listener();
  }

  #change(change: Partial<Project>): void {
    this.#project = { ...this.#project, ...change };
    if (this.#isLatest(this.#id, this.#project)) this.#save();
    else this.#fork();
    this.#emit("changed");
  }

  /** Whether storing `project` would write over nothing that it lacks. */
  #isLatest(id: string, project: Project): boolean {
    const stored = storage.readProject(id);
    return stored === null || storage.parseProject(stored)?.revision === project.revision;
  }

  /** Gives the new revision, or null if storage refused it. */
  #store(id: string, project: Project): Project | null {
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

  #becomeNew(contents: Pick<Project, "name" | "files" | "painting">): void {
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
    const losesNothing = !this.#unsaved.has(this.#id) && (!this.#isAuthor || theirs?.parent === this.#project.revision);
    // A project that is open here outlives its deletion there.
    if (stored === null) this.#save();
    else if (theirs && losesNothing) [this.#project, this.#isAuthor] = [theirs, false];
    else this.#fork();
    this.#emit("changed");
  }
}
