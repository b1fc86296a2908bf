/** The search, drawn: a panel of three pages. */

import "./search.css";
import { element } from "../dom";
import { averagesPage } from "./averages";
import { choice } from "./controls";
import type { SearchHost } from "./host";
import { PuzzlePage } from "./puzzle";
import { WatchPage } from "./watch";

export function mountSearch(parent: HTMLElement, host: SearchHost): { stop(): void } {
  const pages = Object.entries({ Watch: new WatchPage(host), Averages: averagesPage(host), "15-puzzle": new PuzzlePage() });
  function show(chosen: string): void {
    for (const [name, page] of pages) page.element.hidden = name !== chosen;
  }
  const switcher = choice("Page", pages.map(([name]) => name), show);
  switcher.classList.add("search-pages");
  show("Watch");
  parent.replaceChildren(element("div", { class: "search-panel" }, switcher, ...pages.map(([, page]) => page.element)));
  return { stop: () => pages.forEach(([, page]) => page.stop()) };
}
