/** The editor and its tabs, which show the workspace's files. */

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, linter, lintGutter, lintKeymap, openLintPanel } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type ChangeSpec, EditorState, type Extension, type StateEffect, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { Assistant } from "./assistant";
import { notify } from "./dialogs";
import { isLisp } from "./disk";
import { byId, reasonOf } from "./dom";
import { appearance, indentLines, lispEditing, newLine } from "./language";
import type { Message, Place } from "./protocol";
import { Tabs } from "./tabs";
import type { Workspace } from "./workspace";

/** The least change from one text to another, so that the cursor stays where it was. */
function difference(old: string, text: string, start = 0): ChangeSpec {
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from: start + head, to: start + old.length - tail, insert: text.slice(head, text.length - tail) };
}

function changesTo(doc: Text, text: string): ChangeSpec {
  const lines = text.split("\n");
  if (lines.length !== doc.lines) return difference(doc.toString(), text);
  return lines.map((line, index) => difference(doc.line(index + 1).text, line, doc.line(index + 1).from));
}

export class Editor {
  #workspace: Workspace;
  #assistant: Assistant;
  #view = new EditorView({ parent: byId("editor") });
  #tabs = new Tabs(byId("file-tabs"), (name) => this.show(name));
  #name = "";
  /** The files that are not showing keep their undo history and their place. */
  #parked = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();

  constructor(workspace: Workspace, assistant: Assistant) {
    [this.#workspace, this.#assistant] = [workspace, assistant];
    workspace.on("switched", () => {
      this.#name = "";
      this.#parked.clear();
      for (const name of workspace.fileNames) this.#tabs.flag(name, false);
    });
    workspace.on("changed", () => this.show(this.#name));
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
    if (name !== this.#name) {
      if (names.includes(this.#name)) this.#parked.set(this.#name, { state: view.state, scroll: view.scrollSnapshot() });
      const parked = this.#parked.get(name);
      this.#parked.delete(name);
      this.#name = name;
      view.setState(parked?.state ?? EditorState.create({ doc: text, extensions: this.#extensions(name) }));
      view.dispatch({ effects: parked?.scroll ?? EditorView.scrollIntoView(0) });
      byId("editor").ariaLabel = name;
      byId("findings").hidden = byId("format").hidden = !isLisp(name);
      byId("editor-keys").style.visibility = isLisp(name) ? "" : "hidden";
      this.#summarise("Checking…", false);
    }
    if (view.state.doc.toString() !== text) view.dispatch({ changes: changesTo(view.state.doc, text) });
    this.#tabs.show(names, name);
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
    const anchor = Math.min(place.from, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.focus();
  }

  #extensions(name: string): Extension {
    const assistant = this.#assistant;
    const forLisp = (): Extension => [
      lispEditing(assistant),
      keymap.of([{ key: "Enter", run: newLine(assistant) }, { key: "Tab", run: indentLines(assistant) }, ...lintKeymap]),
      lintGutter(),
      linter(() => this.#check(name), { delay: 400 }),
    ];
    return [
      // A carriage return that a file still has is data, which the editor would make a line end.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
      lineNumbers(),
      isLisp(name) ? forLisp() : [],
      appearance,
      history(),
      highlightActiveLine(),
      highlightSpecialChars(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": `Text of ${name}`, "aria-describedby": "editor-keys" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) this.#workspace.write(name, state.doc.toString());
      }),
    ];
  }

  #summarise(text: string, isNotable: boolean): void {
    byId("findings").textContent = text;
    byId("findings").classList.toggle("some", isNotable);
  }

  async #check(name: string): Promise<Diagnostic[]> {
    const [project, files, { length }] = [this.#workspace.id, this.#workspace.files(), this.#view.state.doc];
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
