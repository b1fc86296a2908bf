/** Tells the user whether their work is saved. */

import { deleteAfterAsking, notify } from "./dialogs";
import { saveProjects, saveToDisk } from "./download";
import { button, byId } from "./dom";
import type { Workspace } from "./workspace";

function reportUnreadable(workspace: Workspace, { id, stored }: { id: string; stored: string }): void {
  const discard = (): Promise<void> =>
    deleteAfterAsking("the unreadable project", () => {
      const restore = workspace.remove(id);
      notice.remove();
      return () => {
        restore();
        reportUnreadable(workspace, { id, stored });
      };
    });
  const notice = notify(
    "A saved project is damaged, or is from a newer playground. It has been left as it is.",
    button("Download its data", () => saveToDisk(`${id}.json`, stored)),
    button("Delete it", () => void discard()),
    button("Dismiss", () => notice.remove()),
  );
}

export function reportSaving(workspace: Workspace): void {
  let [notice, shown]: [HTMLElement | null, string] = [null, ""];
  workspace.on("changed", () => {
    const unsaved = workspace.unsaved.map(({ name }) => name).join(", ");
    byId("saved").textContent = unsaved ? "Not saved" : workspace.isSaveDue ? "Saving…" : "Saved in this browser";
    byId("saved").classList.toggle("failed", unsaved !== "");
    if (unsaved === shown) return;
    shown = unsaved;
    notice?.remove();
    if (!unsaved) return;
    notice = notify(
      `Your work on ${unsaved} is not being saved: this browser's storage is full or blocked. Download it before you leave.`,
      button("Download all files", () => saveProjects(workspace.unsaved)),
    );
  });
  workspace.on("forked", () => {
    notify(`Another tab changed this project at the same time. Both are kept: this tab's is now “${workspace.name}”.`);
  });
  addEventListener("beforeunload", (event) => {
    if (workspace.unsaved.length > 0) event.preventDefault();
  });
  for (const project of workspace.unreadable()) reportUnreadable(workspace, project);
}
