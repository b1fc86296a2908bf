/** The transcript of runs and of the REPL. It keeps only its end, so that no output can swamp the page. */

import { element } from "./dom";
import { renderMessage } from "./message";
import type { LispEvent, Place } from "./protocol";

const MOST_CHARACTERS = 100_000;
const MOST_LINES = 2000;
const MOST_ENTRIES = 400;
const PAINT_MILLISECONDS = 50;

type Style = "standard" | "errors" | "input" | "note";

interface Entry {
  style: Style | "message";
  text: string;
  node: HTMLElement;
}

export class Console {
  #log: HTMLElement;
  #reveal: (place: Place) => void;
  #entries: Entry[] = [];
  #isPaintDue = false;
  #mustScroll = false;

  constructor(log: HTMLElement, reveal: (place: Place) => void) {
    [this.#log, this.#reveal] = [log, reveal];
  }

  show(event: LispEvent): void {
    if (event.kind === "output") {
      this.write(event.stream, event.text);
    } else if (event.kind === "message") {
      this.append(renderMessage(event.message, this.#reveal));
    }
  }

  append(node: HTMLElement): void {
    this.#entries.push({ style: "message", text: "", node });
    this.#schedule();
  }

  write(style: Style, text: string): void {
    const last = this.#entries.at(-1);
    if (last?.style === style && (style === "standard" || style === "errors")) last.text += text;
    else this.#entries.push({ style, text, node: element("pre", { class: style }) });
    this.#mustScroll ||= style === "input";
    this.#schedule();
  }

  clear(): void {
    this.#entries = [];
    this.#log.replaceChildren();
    this.#log.classList.remove("trimmed");
  }

  scrollToEnd(): void {
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  #schedule(): void {
    if (!this.#isPaintDue) setTimeout(() => this.#paint(), PAINT_MILLISECONDS);
    this.#isPaintDue = true;
  }

  /** Whether anything was dropped. */
  #trim(): boolean {
    let [characters, lines, kept, isCut] = [MOST_CHARACTERS, MOST_LINES, 0, false];
    for (const entry of this.#entries.toReversed()) {
      if (characters <= 0 || lines <= 0 || kept === MOST_ENTRIES) break;
      const end = entry.text.slice(-characters).split("\n").slice(-lines);
      const text = end.join("\n");
      isCut ||= text !== entry.text;
      [entry.text, characters, lines, kept] = [text, characters - text.length, lines - end.length, kept + 1];
    }
    const dropped = this.#entries.splice(0, this.#entries.length - kept);
    for (const { node } of dropped) node.remove();
    return isCut || dropped.length > 0;
  }

  #paint(): void {
    const log = this.#log;
    const follows = this.#mustScroll || log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    this.#isPaintDue = this.#mustScroll = false;
    if (this.#trim()) log.classList.add("trimmed");
    for (const { style, text, node } of this.#entries) {
      if (style !== "message" && node.textContent !== text) node.textContent = text;
      if (!node.isConnected) log.append(node);
    }
    if (follows) this.scrollToEnd();
  }
}
