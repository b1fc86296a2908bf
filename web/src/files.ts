/** Names of files, and comparisons of projects. */

import type { Project } from "./protocol";

export function isLisp(name: string): boolean {
  return /\.(lisp|lsp|cl)$/i.test(name);
}

export function objectionToFileName(name: string): string | null {
  if (name === "") return "A file needs a name.";
  if (name.length > 200) return "A name has at most 200 characters.";
  if (/[\\\p{Cc}]/u.test(name) || /^<.*>$/.test(name) || name.split("/").some((part) => /^\.{0,2}$/.test(part))) {
    return "A name looks like maze.lisp or mazes/tiny.lay.";
  }
  return null;
}

/** `wanted`, or else the first of "wanted-2", "wanted-3" and so on that is free, before any extension. */
export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let count = 2; taken.includes(name); count++) name = wanted.replace(/(\.\w+)?$/, `-${count}$1`);
  return name;
}

/** What is asked at each pause in typing goes without the maps, which may be large. */
export function onlyLisp(project: Project): Project {
  return { ...project, files: Object.fromEntries(Object.entries(project.files).filter(([name]) => isLisp(name))) };
}

/** This takes no time over a large file that has not changed, since its text is then the same string. */
export function isSameProject({ files }: Project, other: Project): boolean {
  const names = Object.keys(files);
  return names.length === Object.keys(other.files).length && names.every((name) => files[name] === other.files[name]);
}
