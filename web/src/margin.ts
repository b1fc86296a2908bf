/** Breakpoints in the editor's margin, and the mark on the form where a program has stopped. */

import { type ChangeDesc, type EditorState, type Extension, MapMode, RangeSet, StateEffect, StateField, type Text, type Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, gutter, GutterMarker, keymap, lineNumbers } from "@codemirror/view";
import { element } from "./dom";

/** Takes the start of a line. */
const toggleBreakpoint = StateEffect.define<number>();
/** Takes the lines of them all. */
export const setBreakpoints = StateEffect.define<number[]>();
export const markStop = StateEffect.define<{ from: number; to: number } | null>();

const marker = new (class extends GutterMarker {
  override toDOM(): HTMLElement {
    return element("div", { class: "breakpoint", title: "Breakpoint (F9)" });
  }
})();

function startOfCode(doc: Text, line: number): number {
  const { from, text } = doc.line(line);
  return from + text.search(/\S|$/);
}

/** Whether the code from `position` to the end of its line is deleted, with the line end. */
function isDeleted(doc: Text, position: number, changes: ChangeDesc): boolean {
  return [position, doc.lineAt(position).to].every((each) => changes.mapPos(each, 1, MapMode.TrackAfter) === null);
}

/** Each is at the first character of its line's code, so that it stays with that code. */
const breakpoints = StateField.define<number[]>({
  create: () => [],
  update(old, { changes, effects, newDoc, startState }) {
    let positions = old.filter((position) => !isDeleted(startState.doc, position, changes)).map((position) => changes.mapPos(position, 1));
    const given = effects.findLast((effect) => effect.is(setBreakpoints));
    if (given) positions = given.value.filter((line) => line <= newDoc.lines).map((line) => startOfCode(newDoc, line));
    for (const { value } of effects.filter((effect) => effect.is(toggleBreakpoint))) {
      const { from, to, number } = newDoc.lineAt(value);
      const others = positions.filter((position) => position < from || position > to);
      positions = others.length < positions.length ? others : [...positions, startOfCode(newDoc, number)];
    }
    return positions;
  },
});

const stopMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    const effect = effects.findLast((each) => each.is(markStop));
    if (!effect) return marks.map(changes);
    if (!effect.value) return Decoration.none;
    const line = newDoc.lineAt(effect.value.from);
    const [from, to] = [effect.value.from, Math.min(effect.value.to, line.to)];
    const form = from < to ? [Decoration.mark({ class: "stopped-form" }).range(from, to)] : [];
    return Decoration.set([Decoration.line({ class: "stopped-line" }).range(line.from), ...form], true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** In order, counted from 1. */
export function breakpointLines(state: EditorState): number[] {
  const lines = (state.field(breakpoints, false) ?? []).map((position) => state.doc.lineAt(position).number);
  return [...new Set(lines)].sort((a, b) => a - b);
}

export function togglesBreakpoint({ effects }: Transaction): boolean {
  return effects.some((effect) => effect.is(toggleBreakpoint));
}

function toggleAt(view: EditorView, position: number): boolean {
  view.dispatch({ effects: toggleBreakpoint.of(position) });
  return true;
}

/** With the line numbers, on which a click sets a breakpoint too. */
export function debuggingMargin(): Extension {
  const domEventHandlers = { mousedown: (view: EditorView, line: { from: number }) => toggleAt(view, line.from) };
  return [
    breakpoints,
    stopMark,
    gutter({
      class: "breakpoints",
      markers: ({ state }) => RangeSet.of(breakpointLines(state).map((line) => marker.range(state.doc.line(line).from))),
      domEventHandlers,
    }),
    lineNumbers({ domEventHandlers }),
    keymap.of([{ key: "F9", run: (view) => toggleAt(view, view.state.selection.main.head) }]),
  ];
}
