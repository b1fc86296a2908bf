import type { Files, LispEvent, Place } from "../protocol";

/** What the search panel may ask of the page around it. */
export interface SearchHost {
  files(): Files;
  /** Adds a file, or changes one in a way that Undo takes back. */
  saveFile(name: string, text: string): void;
  /** Shows output or a message in the console. */
  showEvent(event: LispEvent): void;
  /** Puts the editor's cursor at a place. */
  reveal(place: Place): void;
  onFilesChanged(listener: () => void): void;
}
