/** A row of tabs that the arrow keys move through. */

import { button } from "./dom";

export class Tabs {
  #list: HTMLElement;
  #select: (name: string) => void;
  #tabs = new Map<string, HTMLElement>();

  constructor(list: HTMLElement, select: (name: string) => void) {
    [this.#list, this.#select] = [list, select];
    list.addEventListener("keydown", (event) => {
      const tabs = [...this.#tabs.values()];
      const at = tabs.indexOf(event.target as HTMLElement);
      const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      tabs.at(to)?.focus();
      tabs.at(to)?.click();
    });
  }

  show(names: string[], selected: string): void {
    if (JSON.stringify(names) !== JSON.stringify([...this.#tabs.keys()])) {
      this.#tabs = new Map(names.map((name) => [name, button(name, () => this.#select(name), { role: "tab" })]));
      this.#list.replaceChildren(...this.#tabs.values());
    }
    for (const [name, tab] of this.#tabs) {
      const isSelected = name === selected;
      if (isSelected && tab.ariaSelected !== "true") tab.scrollIntoView({ block: "nearest", inline: "nearest" });
      tab.setAttribute("aria-selected", String(isSelected));
      tab.tabIndex = isSelected ? 0 : -1;
    }
  }

  /** Puts a dot on a tab, or takes it off. */
  flag(name: string, isFlagged: boolean): void {
    this.#tabs.get(name)?.classList.toggle("flagged", isFlagged);
  }
}
