/** Editing Lisp, in a file and at the REPL alike. */

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionSource,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { commonLisp } from "@codemirror/legacy-modes/mode/commonlisp";
import type { ChangeSpec, Extension } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Assistant } from "./assistant";

const TAB_FREED_MILLISECONDS = 2000;

const OPERATOR = new RegExp(
  "^(def(un|macro|var|parameter|constant|struct|class|method|generic|package|type|ine-.*)|with-.*|" +
    "(let|do|prog)\\*?|prog[n12]|do(list|times)|loop|if|when|unless|cond|[ec]?(type)?case|and|or|lambda|flet|labels|" +
    "macrolet|set[fq]|block|return(-from)?|declare|declaim|in-package|catch|throw|unwind-protect|eval-when|" +
    "(handler|restart)-(case|bind)|(destructuring|multiple-value)-bind)$",
  "i",
);

/** The stock mode takes any name that begins with "do" for an operator, and `1+` for a number. */
const lisp = StreamLanguage.define({
  ...commonLisp,
  languageData: { ...commonLisp.languageData, closeBrackets: { brackets: ["(", '"'] } },
  token(stream, state) {
    const style = commonLisp.token(stream, state);
    if (style === "error") return null;
    if (style === "number" && stream.match(/^[^\s()'`,";.]+/)) return "variableName";
    if (style !== "keyword" && style !== "variableName") return style;
    const before = stream.string.slice(Math.max(0, stream.start - 12), stream.start);
    if (/\(def(un|macro) $/i.test(before)) return "variableName.definition";
    return before.endsWith("(") && OPERATOR.test(stream.current()) ? "keyword" : "variableName";
  },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--syntax-keyword)" },
  { tag: tags.string, color: "var(--syntax-string)" },
  { tag: tags.number, color: "var(--syntax-number)" },
  { tag: [tags.atom, tags.meta, tags.special(tags.variableName)], color: "var(--syntax-atom)" },
  { tag: tags.definition(tags.variableName), color: "var(--accent)", fontWeight: "600" },
  { tag: [tags.comment, tags.bracket], color: "var(--text-muted)" },
]);

const raised = { backgroundColor: "var(--surface-raised)", color: "var(--text)", borderColor: "var(--border)" };

export const appearance = EditorView.theme({
  "&": { fontSize: "var(--size-code)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.55" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--text-muted)" },
  ".cm-gutters": { backgroundColor: "var(--surface)", color: "var(--text-muted)", border: "none" },
  ".cm-activeLine, .cm-activeLineGutter": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine": { backgroundColor: "color-mix(in srgb, var(--accent) 7%, transparent)" },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: "var(--selection)", outline: "1px solid var(--accent)" },
  ".cm-panels, .cm-tooltip": { ...raised, fontFamily: "var(--font)" },
  ".cm-panels.cm-panels-bottom": { borderColor: "var(--border)" },
  ".cm-tooltip": { border: "1px solid var(--border)", borderRadius: "var(--radius)", maxWidth: "min(36rem, 90vw)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--font-mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
  ".cm-completionDetail": { opacity: "0.75" },
  ".cm-button, .cm-textfield, .cm-diagnosticAction": { ...raised, backgroundImage: "none", fontSize: "inherit" },
  ".cm-diagnosticAction": { border: "1px solid var(--accent)", color: "var(--accent)" },
  ".cm-panel.cm-panel-lint ul [aria-selected], .cm-panel.cm-panel-lint ul:focus [aria-selected]": {
    backgroundColor: "var(--selection)",
    color: "inherit",
  },
  ".cm-panel [name=close]": { color: "inherit" },
});

function completions(assistant: Assistant): CompletionSource {
  return async (context) => {
    const word = context.matchBefore(/[^\s()'`,@";#]+/);
    if (!word || /comment|string|number/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
    if (word.text.length < 2 && !context.explicit) return null;
    const options = (await assistant.complete(word.text)).map(({ name, kind, detail, documentation }) => ({
      label: name,
      type: kind,
      detail: detail ?? undefined,
      info: documentation ?? undefined,
    }));
    return { from: word.from, options, validFor: (text) => text.startsWith(word.text) && !/[\s()'`,";:]/.test(text) };
  };
}

export function newLine(assistant: Assistant): Command {
  return (view) => {
    const { state } = view;
    const { from, to } = state.selection.main;
    const [before, after] = [state.sliceDoc(state.doc.lineAt(from).from, from), state.sliceDoc(to, state.doc.lineAt(to).to)];
    const column = assistant.tryNow("indent", state.sliceDoc(0, from));
    // Inside a string, every space is the user's.
    const spaces = (text: string): number => (column === null ? 0 : text.search(/[^ \t]|$/));
    const start = column !== null && before.trim() === "" ? from - before.length : from;
    const insert = `\n${" ".repeat(column ?? spaces(before))}`;
    const changes = { from: start, to: to + spaces(after), insert };
    view.dispatch({ changes, selection: { anchor: start + insert.length }, scrollIntoView: true, userEvent: "input" });
    return true;
  };
}

/** Indents the selected lines, each by those above it as they will be. */
export function indentLines(assistant: Assistant): Command {
  return (view) => {
    const { doc, selection } = view.state;
    const [first, last] = [doc.lineAt(selection.main.from), doc.lineAt(selection.main.to)];
    const edits: ChangeSpec[] = [];
    let above = doc.sliceString(0, first.from);
    for (let number = first.number; number <= last.number; number++) {
      const { from, text } = doc.line(number);
      const old = text.search(/[^ \t]|$/);
      const isSkipped = old === text.length && first.number < last.number;
      const column = isSkipped ? null : assistant.tryNow("indent", above.slice(0, -1));
      const insert = typeof column === "number" ? " ".repeat(column) : text.slice(0, old);
      edits.push({ from, to: from + old, insert });
      above += `${insert}${text.slice(old)}\n`;
    }
    const changes = view.state.changes(edits);
    const caret = { anchor: changes.mapPos(Math.max(selection.main.head, first.from + first.text.search(/[^ \t]|$/)), 1) };
    view.dispatch({ changes, selection: selection.main.empty ? caret : undefined, userEvent: "input.indent" });
    return true;
  };
}

/** Nothing is selected until an arrow key is pressed, so that Enter never completes by surprise. */
const acceptFirst: Command = (view) =>
  (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);

/** For text that takes the place of Lisp. A completion's timer outlives that change, and throws if it finds no completer. */
export const noCompletions: Extension = autocompletion({ override: [], defaultKeymap: false });

export function lispEditing(assistant: Assistant): Extension {
  return [
    lisp,
    syntaxHighlighting(colours),
    bracketMatching({ brackets: "()", maxScanDistance: 100_000 }),
    // `#\(` is a character, which needs no partner.
    EditorView.inputHandler.of((view, from, to, text) => {
      if (view.state.sliceDoc(Math.max(0, from - 2), from) !== "#\\") return false;
      view.dispatch({ changes: { from, to, insert: text }, selection: { anchor: from + text.length }, userEvent: "input.type" });
      return true;
    }),
    closeBrackets(),
    // CodeMirror frees the Tab key only after an Escape that had nothing else to do.
    EditorView.domEventObservers({
      keydown(event, view) {
        if (event.key === "Escape") view.setTabFocusMode(TAB_FREED_MILLISECONDS);
      },
    }),
    autocompletion({ override: [completions(assistant)], selectOnOpen: false, icons: false }),
    keymap.of([...closeBracketsKeymap, { key: "Tab", run: acceptFirst }]),
  ];
}
