/** The replay's viewer, which is the same one that `rlisp solve --html` writes into its page. */

import type { Replay, Viewer } from "../../../crates/course/lisp/draw/viewer/types.js";
import { mount } from "../../../crates/course/lisp/draw/viewer/viewer.js";

export type { Replay, Viewer };

export function mountViewer(element: HTMLElement, replays: Replay[]): Viewer {
  return mount(element, replays, { compact: true });
}
