/** The open project, saved at every change and kept in step with other tabs. */

import type { Files } from "./protocol";
import * as storage from "./storage";
import type { Project } from "./storage";

export type ProjectFiles = Project["files"];

interface Listeners {
  /** Another project was opened. */
  switched: (() => void)[];
  /** The open project's name, files or texts changed. */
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

  get unsavedNames(): string[] {
    return [...this.#unsaved.values()].map((project) => project.name);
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
    this.#becomeNew(name, files);
    this.#emit("switched", "changed");
  }

  rename(name: string): void {
    this.#change({ name });
  }

  /** Deletes a project other than the open one. */
  remove(id: string): void {
    this.#unsaved.delete(id);
    storage.removeProject(id);
    // That may have made room.
    if (this.#unsaved.has(this.#id)) this.#change({});
    else this.#emit("changed");
  }

  write(name: string, text: string): void {
    const [old, { files }] = [this.text(name), this.#project];
    if (old === undefined) this.#change({ files: [...files, { name, text }] });
    else if (old !== text) this.#change({ files: files.map((file) => (file.name === name ? { name, text } : file)) });
  }

  renameFile(from: string, name: string): void {
    this.#change({ files: this.#project.files.map((file) => (file.name === from ? { ...file, name } : file)) });
  }

  removeFile(name: string): void {
    const files = this.#project.files.filter((file) => file.name !== name);
    this.#change({ files: files.length > 0 ? files : [{ name: "untitled.lisp", text: "" }] });
  }

  #emit(...events: (keyof Listeners)[]): void {
    for (const event of events) for (const listener of this.#listeners[event]) listener();
  }

  #change(change: Partial<Project>): void {
    this.#project = { ...this.#project, ...change };
    const stored = storage.readProject(this.#id);
    if (stored === null || storage.parseProject(stored)?.revision === this.#project.revision) this.#save();
    else this.#fork();
    this.#emit("changed");
  }

  #save(): void {
    const next = { ...this.#project, revision: storage.newId(), parent: this.#project.revision };
    try {
      storage.writeProject(this.#id, next);
      [this.#project, this.#isAuthor] = [next, true];
      this.#unsaved.delete(this.#id);
    } catch {
      this.#unsaved.set(this.#id, this.#project);
    }
  }

  #becomeNew(wanted: string, files: ProjectFiles): void {
    const name = freeName(wanted, [...this.projects().values()].map((project) => project.name));
    [this.#id, this.#project] = [storage.newId(), { name, files, revision: "", parent: null }];
    this.#save();
    storage.changeSettings({ project: this.#id });
  }

  #fork(): void {
    this.#unsaved.delete(this.#id);
    this.#becomeNew(`${this.name} (copy)`, this.#project.files);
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
