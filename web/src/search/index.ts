/** The search, drawn: a panel of three pages. */

import "./search.css";
import { element } from "../dom";
import { averagesPage } from "./averages";
import { choice, type Page, type ProjectPage } from "./controls";
import type { SearchHost } from "./host";
import { PuzzlePage } from "./puzzle";
import { WatchPage } from "./watch";

export function mountSearch(parent: HTMLElement, host: SearchHost): { stop(): void } {
  const puzzle = new PuzzlePage();
  const projectPages = (): Record<string, ProjectPage> => ({ Watch: new WatchPage(host), Averages: averagesPage(host) });
  let [own, chosen] = [projectPages(), "Watch"];
  const pages = (): Record<string, Page> => ({ ...own, "15-puzzle": puzzle });
  function show(name: string): void {
    chosen = name;
    for (const [other, page] of Object.entries(pages())) page.element.hidden = other !== name;
  }
  const switcher = choice("Page", Object.keys(pages()), show);
  switcher.classList.add("search-pages");
  function mount(): void {
    show(chosen);
    parent.replaceChildren(element("div", { class: "search-panel" }, switcher, ...Object.values(pages()).map((page) => page.element)));
  }
  host.onFilesChanged(() => Object.values(own).forEach((page) => page.filesChanged()));
  host.onProjectSwitched(() => {
    for (const page of Object.values(own)) page.close();
    own = projectPages();
    mount();
  });
  mount();
  return { stop: () => Object.values(pages()).forEach((page) => page.stop()) };
}
