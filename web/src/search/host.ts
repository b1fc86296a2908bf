import type { Files, LispEvent, Place } from "../protocol";
import type { TextFile } from "../storage";

/** What the search panel may ask of the page around it. */
export interface SearchHost {
  files(): Files;
  /** Adds a file, or changes one in a way that Undo takes back. */
  saveFile(name: string, text: string): void;
  /** The project's unfinished painting. */
  painting(): TextFile | undefined;
  keepPainting(painting: TextFile | undefined): void;
  /** Shows output or a message in the console. */
  showEvent(event: LispEvent): void;
  /** Puts the editor's cursor at a place. */
  reveal(place: Place): void;
  onFilesChanged(listener: () => void): void;
  onProjectSwitched(listener: () => void): void;
}
