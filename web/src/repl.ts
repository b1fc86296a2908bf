/** The REPL's input, with its history. */

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { Compartment, type Extension } from "@codemirror/state";
import { type Command, EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import type { Assistant } from "./assistant";
import { appearance, lispEditing, newLine, noCompletions } from "./language";
import { changeSettings, readSettings } from "./storage";

const MOST_HISTORY = 100;
/** Longer inputs would take the room that the files need. */
const MOST_STORED_CHARACTERS = 2000;

/** Who reads what is entered. */
export type Reader = "repl" | "debugger" | "program";

const PLACEHOLDERS: Record<Reader, string> = {
  repl: "Try a form. Enter evaluates, Shift+Enter adds a line.",
  debugger: "Evaluate a form in this frame, or type :help.",
  program: "The program is waiting for your answer.",
};

export interface Repl {
  setReader(reader: Reader): void;
}

export function mountRepl(parent: HTMLElement, assistant: Assistant, enter: (text: string) => void): Repl {
  let reader: Reader = "repl";
  const manner = new Compartment();
  // An answer is not Lisp, so nothing is completed or closed for it.
  const extensionsForReader = (): Extension => [placeholder(PLACEHOLDERS[reader]), reader === "program" ? noCompletions : lispEditing(assistant)];
  const inputs = readSettings().history;
  let [position, draft] = [inputs.length, ""];

  const setText = (view: EditorView, insert: string): void =>
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, selection: { anchor: insert.length } });

  const recall = (step: -1 | 1): Command => (view) => {
    const { doc, selection } = view.state;
    const isAtEdge = doc.lineAt(selection.main.head).number === (step < 0 ? 1 : doc.lines);
    if (!isAtEdge || position + step < 0 || position + step > inputs.length) return false;
    if (position === inputs.length) draft = doc.toString();
    position += step;
    setText(view, inputs[position] ?? draft);
    return true;
  };

  const submit: Command = (view) => {
    const text = view.state.doc.toString();
    if (reader === "program") {
      setText(view, "");
      enter(text);
      return true;
    }
    if (text.trim() === "") return true;
    if (assistant.tryNow("isComplete", text) === false) return newLine(assistant)(view);
    if (text !== inputs.at(-1)) {
      inputs.push(text);
      if (text.length <= MOST_STORED_CHARACTERS) changeSettings({ history: [...readSettings().history, text].slice(-MOST_HISTORY) });
    }
    position = inputs.length;
    setText(view, "");
    enter(text);
    return true;
  };

  const view = new EditorView({
    parent,
    extensions: [
      manner.of(extensionsForReader()),
      appearance,
      history(),
      tooltips({ position: "fixed" }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "REPL" }),
      keymap.of([
        { key: "Enter", run: submit, shift: newLine(assistant) },
        { key: "ArrowUp", run: recall(-1) },
        { key: "ArrowDown", run: recall(1) },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
    ],
  });
  return {
    setReader(next) {
      if (next === reader) return;
      reader = parent.dataset.reader = next;
      view.dispatch({ effects: manner.reconfigure(extensionsForReader()) });
      if (reader === "program") view.focus();
    },
  };
}
