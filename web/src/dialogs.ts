/** Questions in modal dialogs, and notices across the top of the page. */

import { button, byId, element, reasonOf } from "./dom";

/** Resolves to the choice made, or to null for Cancel or Escape. Enter makes the `usual` one. */
export function choose(
  title: string,
  body: (Node | string)[],
  choices: string[],
  usual: "first" | "cancel" = "first",
): Promise<string | null> {
  const submit = (value: string, index: number): HTMLElement =>
    element("button", index === 0 && usual === "first" ? { value, class: "primary" } : { value }, value);
  const cancel = button(choices.length > 0 ? "Cancel" : "Close", () => dialog.close());
  cancel.autofocus = usual === "cancel";
  const row = element("div", { class: "choices" }, ...choices.map(submit), cancel);
  const form = element("form", { method: "dialog" }, element("h2", {}, title), ...body, row);
  const dialog = element("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue || null);
    });
  });
}

export interface Question {
  title: string;
  label: string;
  value: string;
  action: string;
  /** Why an answer will not do, or null. */
  objection: (answer: string) => string | null;
  more?: Node[];
}

export async function askText(question: Question): Promise<string | null> {
  const input = element("input", { type: "text", value: question.value, spellcheck: "false", autocomplete: "off" });
  const objection = element("p", { class: "objection", role: "alert" });
  const body = [element("label", {}, question.label, input), objection, ...(question.more ?? [])];
  const chosen = choose(question.title, body, [question.action]);
  input.select();
  input.form?.addEventListener("submit", (event) => {
    objection.textContent = question.objection(input.value.trim());
    if (objection.textContent) event.preventDefault();
  });
  return (await chosen) === null ? null : input.value.trim();
}

/** Asks, with Cancel in focus for a key that is held down. `remove` deletes, and gives what undoes that. */
export async function deleteAfterAsking(name: string, remove: () => () => void): Promise<void> {
  const explanation = element("p", {}, "A notice will offer to undo this, until you leave the page.");
  if ((await choose(`Delete ${name}?`, [explanation], ["Delete"], "cancel")) === null) return;
  const restore = remove();
  const undo = (): void => {
    try {
      restore();
      notice.remove();
    } catch (error) {
      notify(`That could not be undone. ${reasonOf(error)}`);
    }
  };
  const notice = notify(`Deleted ${name}.`, button("Undo", undo), button("Dismiss", () => notice.remove()));
}

/** Returns the notice, for the caller to remove. With no actions it has a Dismiss button. */
export function notify(text: string, ...actions: HTMLElement[]): HTMLElement {
  const notice = element("div", { class: "notice", role: "alert" }, element("span", { class: "spring" }, text));
  notice.append(...(actions.length > 0 ? actions : [button("Dismiss", () => notice.remove())]));
  byId("notices").append(notice);
  return notice;
}
