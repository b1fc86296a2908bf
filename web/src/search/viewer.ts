/** The replay's viewer, which is the same one that `rlisp solve --html` writes into its page. */

import { unpack } from "../../../crates/course/lisp/draw/viewer/columns.js";
import type { Replay, Viewer } from "../../../crates/course/lisp/draw/viewer/types.js";
import { mount } from "../../../crates/course/lisp/draw/viewer/viewer.js";
import type { Stop } from "../protocol";

export type { Replay, Viewer };

export function mountViewer(element: HTMLElement, replays: Replay[]): Viewer {
  return mount(element, replays, { compact: true });
}

/** A search that has stopped in the debugger, with the cell of its node outlined. */
export function mountUnfinished(element: HTMLElement, { replay, cell }: NonNullable<Stop["picture"]>): Viewer {
  const parsed = JSON.parse(replay) as Replay;
  for (const run of parsed.runs) run.summary = `${run.walk?.expansions ?? 0} entered`;
  return mount(element, parsed, { compact: true, still: true, cell: cell ?? undefined });
}

/** Whether `h` was 0 in each of the cells that a search of a maze met. */
export function hasNoHeuristic({ grid }: Replay): boolean {
  const estimates = grid ? unpack(grid.h).filter((h) => !Number.isNaN(h)) : [];
  return estimates.length > 2 && estimates.every((h) => h === 0);
}
