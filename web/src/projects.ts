/** The dialog that lists the user's projects, the starters and the examples. */

import { askText, choose, deleteAfterAsking } from "./dialogs";
import { button, element } from "./dom";
import { EXAMPLES, STARTERS, type Template } from "./templates";
import type { Workspace } from "./workspace";

async function rename(workspace: Workspace): Promise<void> {
  const objection = (name: string): string | null => (name ? null : "A project needs a name.");
  const question = { title: "Rename the project", label: "Name", value: workspace.name, action: "Rename", objection };
  const name = await askText(question);
  if (name !== null) workspace.rename(name);
}

function remove(workspace: Workspace, id: string, name: string): Promise<void> {
  return deleteAfterAsking(`${name} and all its files`, () => workspace.remove(id));
}

export async function showProjects(workspace: Workspace): Promise<void> {
  let next: (() => unknown) | undefined;
  const action = (label: string, act: () => unknown, attributes: Record<string, string> = {}): HTMLElement =>
    button(label, () => (next = act), { type: "submit", ...attributes });
  const andReturn = (act: () => Promise<void>) => () => act().then(() => showProjects(workspace));

  const rows = [...workspace.projects()].map(([id, { name }]) => {
    const isOpen = id === workspace.id;
    const [verb, act] = isOpen ? ["Rename", () => rename(workspace)] : ["Delete", () => remove(workspace, id, name)];
    return element(
      "li",
      {},
      action(name, () => isOpen || workspace.open(id), { "aria-current": String(isOpen) }),
      action(verb, andReturn(act), { class: "quiet", "aria-label": `${verb} ${name}` }),
    );
  });
  const card = ({ name, about, files }: Template): HTMLElement => {
    const made = action("", () => workspace.create(name, files));
    made.append(element("strong", {}, name), element("span", { class: "muted" }, about));
    return made;
  };
  const body = [
    element("ul", { class: "projects", "aria-label": "Your projects" }, ...rows),
    element("h3", {}, "Start a new project"),
    element("div", { class: "cards" }, ...STARTERS.map(card)),
    element("h3", {}, "Examples"),
    element("div", { class: "cards" }, ...EXAMPLES.map(card)),
  ];
  await choose("Projects", body, []);
  await next?.();
}
