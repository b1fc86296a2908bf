/** The start and the goal on a Moving AI map, which has none of its own. */

import { element } from "../dom";
import type { Ends } from "../protocol";
import { bar } from "./controls";

export const ENDS_WANTED = "Give this map a start and a goal as X,Y: a column and a row, counted from 0 at the top left. Or upload its .scen file.";

function cellIn(field: HTMLInputElement): Ends[0] | null {
  const found = /^\(?(\d{1,9})[\s,]+(\d{1,9})\)?$/.exec(field.value.trim());
  return found && [Number(found[1]), Number(found[2])];
}

/** `read` gives null until both fields hold a cell. */
export function endsBar(onChange: () => void): { element: HTMLElement; read(): Ends | null } {
  const field = (): HTMLInputElement => element("input", { type: "text", size: "8", placeholder: "X,Y" });
  const [from, to] = [field(), field()];
  const fields = bar(element("label", {}, "From ", from), element("label", {}, "To ", to));
  fields.addEventListener("change", onChange);
  return {
    element: fields,
    read() {
      const [start, goal] = [cellIn(from), cellIn(to)];
      return start && goal && [start, goal];
    },
  };
}
