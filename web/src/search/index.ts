/** The search, drawn: a panel of three pages. */

import "./search.css";
import { element } from "../dom";
import type { Lisp } from "../lisp";
import type { Mail } from "../protocol";
import { averagesPage } from "./averages";
import { choice, type ProjectPage } from "./controls";
import type { SearchHost } from "./host";
import { PuzzlePage } from "./puzzle";
import { WatchPage } from "./watch";

export interface SearchPanel {
  /** Stops each running search in the debugger, or ends one that is there. */
  pause(): void;
  /** Passes mail to each running search. */
  tell(mail: Mail): void;
}

export function mountSearch(parent: HTMLElement, host: SearchHost): SearchPanel {
  const puzzle = new PuzzlePage();
  const projectPages = (): Record<string, ProjectPage> => ({ Watch: new WatchPage(host), Averages: averagesPage(host) });
  let [own, chosen] = [projectPages(), "Watch"];
  const pages = (): Record<string, { element: HTMLElement }> => ({ ...own, "15-puzzle": puzzle });
  function show(name: string): void {
    chosen = name;
    for (const [other, page] of Object.entries(pages())) page.element.hidden = other !== name;
  }
  const switcher = choice("Page", Object.keys(pages()), (name) => {
    show(name);
    if (name === "15-puzzle") puzzle.focus();
  });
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
  const lisps = (): Lisp[] => Object.values(own).flatMap((page) => page.lisps());
  return {
    pause() {
      puzzle.stop();
      for (const lisp of lisps()) lisp.pause();
    },
    tell: (mail) => lisps().forEach((lisp) => lisp.tell(mail)),
  };
}
