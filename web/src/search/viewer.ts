/** The replay's viewer, which is the same script that `rlisp solve --html` writes into its page. */

import "../../../lisp/draw/replay.js";

/** The part of a replay that the panel reads. The script's own types describe the rest. */
export interface Replay {
  kind: "maze" | "dog" | "puzzle" | "tree";
  grid: { width: number; height: number; start: number; walls: string } | null;
  runs: { name: string; walk?: { goal: number | null } }[];
}

export interface Viewer {
  destroy(): void;
}

declare const rlispReplay: {
  mount(element: HTMLElement, replays: Replay[], options: { compact: boolean }): Viewer;
};

export function mountViewer(element: HTMLElement, replays: Replay[]): Viewer {
  return rlispReplay.mount(element, replays, { compact: true });
}
