/** Adding, opening, renaming and deleting files. */

import { askText, deleteAfterAsking } from "./dialogs";
import { byId } from "./dom";
import type { Editor } from "./editor";
import { freeName, objectionToFileName } from "./files";
import { openFiles } from "./opening";
import type { Workspace } from "./workspace";

function acceptDrops(open: (files: File[]) => void): void {
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    // The editor would paste the file's text at the pointer.
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") open([...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, { capture: true });
}

export function connectFileActions(workspace: Workspace, editor: Editor): void {
  const askName = (title: string, action: string, value: string): Promise<string | null> => {
    const objection = (name: string): string | null =>
      name !== value && workspace.fileNames.includes(name) ? `There is already a ${name}.` : objectionToFileName(name);
    return askText({ title, label: "File name", value, action, objection });
  };
  const actions: Record<string, (current: string) => Promise<void>> = {
    async "add-file"() {
      const suggestion = (workspace.handout?.handIn ?? ["search.lisp"]).find((name) => !workspace.fileNames.includes(name)) ?? "untitled.lisp";
      const name = await askName("New file", "Add", freeName(suggestion, workspace.fileNames));
      if (name === null) return;
      workspace.write(name, workspace.text(name) ?? "");
      editor.show(name);
      editor.focus();
    },
    async "rename-file"(current) {
      const name = await askName(`Rename ${current}`, "Rename", current);
      if (name === null || workspace.fileNames.includes(name)) return;
      workspace.renameFile(current, name);
      editor.show(name);
    },
    "delete-file": (current) =>
      deleteAfterAsking(current, () => {
        const restore = workspace.removeFile(current);
        return () => editor.show(restore());
      }),
  };
  for (const [id, act] of Object.entries(actions)) byId(id).addEventListener("click", () => void act(editor.fileName));

  const open = (files: File[]): void => void openFiles(workspace, editor, files);
  const picker = byId<HTMLInputElement>("file-picker");
  byId("open-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    open([...(picker.files ?? [])]);
    picker.value = "";
  });
  acceptDrops(open);
}
