/** The editor and its tabs, which show the workspace's files. */

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, linter, lintGutter, lintKeymap, openLintPanel } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type ChangeSpec, EditorState, type Extension, type StateEffect, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { Assistant } from "./assistant";
import { notify } from "./dialogs";
import { byId, reasonOf } from "./dom";
import { difference, Edits } from "./edits";
import { FileTabs } from "./file-tabs";
import { isLisp } from "./files";
import { appearance, indentLines, lispEditing, newLine, noCompletions } from "./language";
import { breakpointLines, debuggingMargin, markStop, setBreakpoints, togglesBreakpoint } from "./margin";
import type { Message, Place } from "./protocol";
import type { Workspace } from "./workspace";

/** How much is kept in view above and below the line of a stop. */
const STOP_MARGIN_PIXELS = 80;

function changesTo(doc: Text, text: string): ChangeSpec {
  const lines = text.split("\n");
  if (lines.length !== doc.lines) return difference(doc.toString(), text);
  return lines.map((line, index) => difference(doc.line(index + 1).text, line, doc.line(index + 1).from));
}

export class Editor {
  #workspace: Workspace;
  #assistant: Assistant;
  #view = new EditorView({ parent: byId("editor") });
  #tabs = new FileTabs((name) => this.show(name));
  #edits = new Edits();
  #onBreakpoints: () => void;
  /** Where the program has stopped. */
  #marked: Place | null = null;
  #name = "";
  /** The files that are not showing keep their undo history and their place. */
  #parked = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();

  constructor(workspace: Workspace, assistant: Assistant, onBreakpoints: () => void) {
    [this.#workspace, this.#assistant, this.#onBreakpoints] = [workspace, assistant, onBreakpoints];
    workspace.on("switched", () => {
      this.#name = "";
      this.#parked.clear();
      this.#edits.clear();
      for (const name of workspace.fileNames) this.#tabs.flag(name, false);
    });
    workspace.on("changed", () => {
      for (const name of workspace.fileNames.filter(isLisp)) this.#edits.record(name, workspace.text(name) ?? "");
      this.show(this.#name);
    });
    byId("findings").addEventListener("click", () => openLintPanel(this.#view));
    byId("format").addEventListener("click", () => void this.#format());
  }

  get fileName(): string {
    return this.#name;
  }

  focus(): void {
    this.#view.focus();
  }

  /** Shows a file as the workspace has it, or the first file if it has no such one. */
  show(wanted: string): void {
    const [names, view] = [this.#workspace.fileNames, this.#view];
    const name = names.includes(wanted) ? wanted : (names[0] ?? "");
    const text = this.#workspace.text(name) ?? "";
    const isAnother = name !== this.#name;
    if (isAnother) {
      if (names.includes(this.#name)) this.#parked.set(this.#name, { state: view.state, scroll: view.scrollSnapshot() });
      const parked = this.#parked.get(name);
      this.#parked.delete(name);
      this.#name = name;
      view.setState(parked?.state ?? EditorState.create({ doc: text, extensions: this.#extensions(name) }));
      view.dispatch({ effects: parked?.scroll ?? EditorView.scrollIntoView(0) });
      byId("editor").ariaLabel = name;
      byId("findings").hidden = byId("format").hidden = !isLisp(name);
      byId("read-only").hidden = !view.state.readOnly;
      for (const id of ["format", "rename-file", "delete-file"]) byId<HTMLButtonElement>(id).disabled = view.state.readOnly;
      byId("editor-keys").style.visibility = isLisp(name) ? "" : "hidden";
      this.#summarise("Checking…", false);
    }
    const lines = this.#workspace.breakpointsIn(name);
    const changes = view.state.doc.toString() === text ? undefined : changesTo(view.state.doc, text);
    if (changes || breakpointLines(view.state).join() !== lines.join()) view.dispatch({ changes, effects: setBreakpoints.of(lines) });
    if (isAnother) this.#showMark();
    this.#tabs.show(names, name);
  }

  /** Shows where the program has stopped, or with null that it has not. The focus stays where it is. */
  mark(place: Place | null): void {
    this.#marked = place && this.#workspace.fileNames.includes(place.file) ? place : null;
    if (this.#marked) this.show(this.#marked.file);
    this.#showMark();
  }

  #showMark(): void {
    const range = this.#marked?.file === this.#name ? this.#edits.rangeOf(this.#marked) : null;
    const scroll = range ? [EditorView.scrollIntoView(range.from, { yMargin: STOP_MARGIN_PIXELS })] : [];
    this.#view.dispatch({ effects: [markStop.of(range), ...scroll] });
  }

  /** Changes or adds a file, so that Undo in its tab takes the change back. */
  write(name: string, text: string): void {
    const old = this.#workspace.text(name);
    if (old !== undefined && name !== this.#name && !this.#parked.has(name)) {
      const state = EditorState.create({ doc: old, extensions: this.#extensions(name) });
      this.#parked.set(name, { state, scroll: EditorView.scrollIntoView(0) });
    }
    this.#workspace.write(name, text);
  }

  reveal(place: Place): void {
    if (!this.#workspace.fileNames.includes(place.file)) {
      notify(`${place.file} is not a file of this project.`);
      return;
    }
    this.show(place.file);
    // A caret, since the next key would replace a selection.
    const anchor = Math.min(isLisp(place.file) ? this.#edits.rangeOf(place).from : place.from, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.focus();
  }

  #extensions(name: string): Extension {
    const [assistant, isGiven] = [this.#assistant, this.#workspace.isGiven(name)];
    const forLisp = (): Extension => [
      debuggingMargin(),
      lispEditing(assistant),
      keymap.of([{ key: "Enter", run: newLine(assistant) }, { key: "Tab", run: indentLines(assistant) }, ...lintKeymap]),
      lintGutter(),
      linter(() => this.#check(name), { delay: 400 }),
    ];
    return [
      // A carriage return that a file still has is data, which the editor would make a line end.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
      EditorState.readOnly.of(isGiven),
      // Commands of our own do not ask whether the text is read-only.
      EditorState.changeFilter.of((transaction) => !isGiven || transaction.newDoc.toString() === this.#workspace.text(name)),
      isLisp(name) ? forLisp() : [lineNumbers(), noCompletions],
      appearance,
      history(),
      highlightActiveLine(),
      highlightSpecialChars(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": `Text of ${name}`, "aria-describedby": "editor-keys" }),
      EditorView.updateListener.of(({ changes, docChanged, state, transactions }) => {
        const hasToggled = transactions.some(togglesBreakpoint);
        if (!docChanged && !hasToggled) return;
        const text = state.doc.toString();
        if (isLisp(name)) this.#edits.record(name, text, changes.desc);
        this.#workspace.write(name, text, breakpointLines(state));
        if (hasToggled) this.#onBreakpoints();
      }),
    ];
  }

  #summarise(text: string, isNotable: boolean): void {
    byId("findings").textContent = text;
    byId("findings").classList.toggle("some", isNotable);
  }

  async #check(name: string): Promise<Diagnostic[]> {
    const [project, { files }, { length }] = [this.#workspace.id, this.#workspace.project(), this.#view.state.doc];
    const all = await this.#assistant.check().catch(() => null);
    if (name !== this.#name || project !== this.#workspace.id) return [];
    const fileOf = (message: Message): string => message.place?.file ?? name;
    for (const file of this.#workspace.fileNames) this.#tabs.flag(file, all?.some((one) => fileOf(one) === file) ?? false);
    const own = all?.filter((message) => fileOf(message) === name) ?? [];
    const count = `${own.length || "No"} finding${own.length === 1 ? "" : "s"}`;
    this.#summarise(all ? count : "Checking did not finish", !all || own.length > 0);
    return own.map(({ place, severity, message, help, fix }) => ({
      from: Math.min(place?.from ?? 0, length),
      to: Math.min(place?.to ?? 0, length),
      severity: severity === "error" ? "error" : "warning",
      message: help ? `${message}\n${help}` : message,
      actions: fix ? [{ name: fix.title, apply: () => this.#applyFix(fix, files[fix.place.file]) }] : [],
    }));
  }

  #applyFix({ place, replacement }: NonNullable<Message["fix"]>, checked: string | undefined): void {
    // If the text has changed since, a new check is on its way.
    if (checked === undefined || checked !== this.#workspace.text(place.file)) return;
    this.reveal(place);
    this.#view.dispatch({ changes: { from: place.from, to: place.to, insert: replacement } });
  }

  async #format(): Promise<void> {
    const [name, { doc }] = [this.#name, this.#view.state];
    try {
      const text = await this.#assistant.format(name);
      if (doc === this.#view.state.doc) this.#view.dispatch({ changes: changesTo(doc, text) });
    } catch (error) {
      notify(`${name} was not formatted. ${reasonOf(error)}`);
    }
  }
}
