/** Tells the user whether their work is saved. */

import { choose, notify } from "./dialogs";
import { saveToDisk, saveZip } from "./disk";
import { button, byId, element } from "./dom";
import type { Workspace } from "./workspace";

function reportUnreadable(workspace: Workspace): void {
  for (const { id, stored } of workspace.unreadable()) {
    const discard = async (): Promise<void> => {
      const warning = element("p", {}, "This cannot be undone. A newer playground may still be able to open it.");
      if ((await choose("Delete the unreadable project?", [warning], ["Delete"])) === null) return;
      workspace.remove(id);
      notice.remove();
    };
    const notice = notify(
      "A saved project is damaged, or is from a newer playground. It has been left as it is.",
      button("Download its data", () => saveToDisk(`${id}.json`, stored)),
      button("Delete it", () => void discard()),
      button("Dismiss", () => notice.remove()),
    );
  }
}

export function reportSaving(workspace: Workspace): void {
  let [notice, shown]: [HTMLElement | null, string] = [null, ""];
  workspace.on("changed", () => {
    const unsaved = workspace.unsavedNames.join(", ");
    byId("saved").textContent = unsaved ? "Not saved" : "Saved in this browser";
    byId("saved").classList.toggle("failed", unsaved !== "");
    if (unsaved === shown) return;
    shown = unsaved;
    notice?.remove();
    if (!unsaved) return;
    notice = notify(
      `Your work on ${unsaved} is not being saved: this browser's storage is full or blocked. Download it before you leave.`,
      button("Download all files", () => saveZip(workspace, "work", workspace.fileNames)),
    );
  });
  workspace.on("forked", () => {
    notify(`Another tab changed this project at the same time. Both are kept: this tab's is now “${workspace.name}”.`);
  });
  addEventListener("beforeunload", (event) => {
    if (workspace.unsavedNames.length > 0) event.preventDefault();
  });
  reportUnreadable(workspace);
}
