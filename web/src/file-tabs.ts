/** The editor's tabs. Many data files go in a menu, so that the Lisp files stay in sight. */

import { byId, element } from "./dom";
import { isLisp } from "./files";
import { Tabs } from "./tabs";

const MOST_DATA_TABS = 6;

export class FileTabs {
  #tabs: Tabs;
  #menu = byId<HTMLSelectElement>("more-files");
  #listed = "";

  constructor(select: (name: string) => void) {
    this.#tabs = new Tabs(byId("file-tabs"), select);
    this.#menu.addEventListener("change", () => select(this.#menu.value));
  }

  show(names: string[], selected: string): void {
    const data = names.filter((name) => !isLisp(name));
    const inMenu = data.length > MOST_DATA_TABS ? data : [];
    const listed = JSON.stringify(inMenu);
    if (listed !== this.#listed) {
      const options = inMenu.map((name) => element("option", { value: name }, name));
      this.#menu.replaceChildren(element("option", { value: "", disabled: "" }, `${inMenu.length} data files`), ...options);
      [this.#listed, this.#menu.hidden] = [listed, inMenu.length === 0];
    }
    this.#menu.value = inMenu.includes(selected) ? selected : "";
    this.#tabs.show(names.filter((name) => name === selected || !inMenu.includes(name)), selected);
  }

  flag(name: string, isFlagged: boolean): void {
    this.#tabs.flag(name, isFlagged);
  }
}
