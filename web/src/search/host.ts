import type { Lisp } from "../lisp";
import type { Breakpoints, DebuggerEvent, LispEvent, Place, Project } from "../protocol";
import type { TextFile } from "../storage";

/** What the search panel may ask of the page around it. */
export interface SearchHost {
  project(): Project;
  breakpoints(): Breakpoints;
  /** Adds a file, or changes one in a way that Undo takes back. */
  saveFile(name: string, text: string): void;
  /** The project's unfinished painting. */
  painting(): TextFile | undefined;
  keepPainting(painting: TextFile | undefined): void;
  /** Shows output or a message in the console. */
  showEvent(event: LispEvent): void;
  /** Passes the news of a stopped search to the debugger. */
  debug(lisp: Lisp, event: DebuggerEvent): void;
  /** Puts the editor's cursor at a place. */
  reveal(place: Place): void;
  onFilesChanged(listener: () => void): void;
  onProjectSwitched(listener: () => void): void;
}
