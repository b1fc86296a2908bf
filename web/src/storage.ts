/** Projects and settings in `localStorage`, whose writes are done before the next key is pressed. */

import type { Handout } from "./protocol";

const VERSION = 1;
const PROJECT_PREFIX = "rlisp.project.";
const SETTINGS_KEY = "rlisp.settings";

export interface TextFile {
  name: string;
  text: string;
}

export interface StoredFile extends TextFile {
  /** Their lines, counted from 1. Absent if it has none. */
  breakpoints?: number[];
}

export interface StoredHandout extends Handout {
  /** The path of the zip on this site, if a link opened it. */
  address?: string;
}

export interface StoredProject {
  name: string;
  /** In the order of their tabs. */
  files: StoredFile[];
  /** The maze that is being painted, and the name that it is to be saved under. */
  painting?: TextFile;
  handout?: StoredHandout;
  /** New at each save. */
  revision: string;
  /** The revision that this one replaced, which tells a tab whether its own work was built on. */
  parent: string | null;
}

export interface Settings {
  project: string;
  theme: string;
  netId: string;
  history: string[];
}

/** `crypto.randomUUID` is missing on a plain http site. */
export function newId(): string {
  return Date.now().toString(36) + Math.random().toString(36).slice(2, 10);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Null if it is corrupt or of another version. */
function parse(stored: string): Record<string, unknown> | null {
  try {
    const value: unknown = JSON.parse(stored);
    return isRecord(value) && value.version === VERSION ? value : null;
  } catch {
    return null;
  }
}

function isHandout(value: unknown): value is StoredHandout {
  const areNames = (names: unknown): boolean => Array.isArray(names) && names.every((name) => typeof name === "string");
  if (!isRecord(value) || typeof value.title !== "string" || typeof value.bansGlobals !== "boolean") return false;
  return areNames(value.handIn) && areNames(value.given);
}

/** Breakpoints that cannot be read are no reason to refuse a file. */
export function storedFile(name: string, text: string, breakpoints: unknown): StoredFile {
  const isLine = (line: unknown): line is number => Number.isInteger(line) && Number(line) > 0;
  const lines = Array.isArray(breakpoints) ? breakpoints.filter(isLine) : [];
  return lines.length > 0 ? { name, text, breakpoints: lines } : { name, text };
}

export function parseProject(stored: string): StoredProject | null {
  const value = parse(stored);
  if (typeof value?.name !== "string" || typeof value.revision !== "string" || !Array.isArray(value.files)) return null;
  const isFile = (file: unknown): file is StoredFile =>
    isRecord(file) && typeof file.name === "string" && typeof file.text === "string";
  const files = value.files.filter(isFile).map(({ name, text, breakpoints }) => storedFile(name, text, breakpoints));
  if (files.length === 0 || new Set(files.map((file) => file.name)).size < value.files.length) return null;
  const parent = typeof value.parent === "string" ? value.parent : null;
  const painting = isFile(value.painting) ? value.painting : undefined;
  const handout = isHandout(value.handout) ? value.handout : undefined;
  return { name: value.name, files, painting, handout, revision: value.revision, parent };
}

/** A browser that blocks storage throws even on reading. Writing is where that is reported. */
function read(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export const projectKey = (id: string): string => PROJECT_PREFIX + id;
export const readProject = (id: string): string | null => read(projectKey(id));

/** The oldest first. */
export function projectIds(): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PROJECT_PREFIX));
    return keys.map((key) => key.slice(PROJECT_PREFIX.length)).sort();
  } catch {
    return [];
  }
}

/** Throws if storage is full or blocked. */
export function writeProject(id: string, project: StoredProject): void {
  localStorage.setItem(projectKey(id), JSON.stringify({ version: VERSION, ...project }));
}

/** Puts back what `readProject` gave. Throws if storage is full or blocked. */
export function restoreProject(id: string, stored: string): void {
  localStorage.setItem(projectKey(id), stored);
}

export function removeProject(id: string): void {
  if (readProject(id) !== null) localStorage.removeItem(projectKey(id));
}

export function readSettings(): Settings {
  const stored = parse(read(SETTINGS_KEY) ?? "") ?? {};
  const text = (value: unknown): string => (typeof value === "string" ? value : "");
  const history = Array.isArray(stored.history) ? stored.history.map(text) : [];
  return { project: text(stored.project), theme: text(stored.theme), netId: text(stored.netId), history };
}

/** Settings that cannot be read are left as they are. */
export function changeSettings(change: Partial<Settings>): void {
  const stored = read(SETTINGS_KEY);
  if (stored !== null && !parse(stored)) return;
  try {
    localStorage.setItem(SETTINGS_KEY, JSON.stringify({ version: VERSION, ...readSettings(), ...change }));
  } catch {
    // They are conveniences, and the notice about unsaved work has the same cause.
  }
}
