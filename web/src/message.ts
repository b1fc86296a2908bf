/** An error, a warning or a `(break)`, as an element. */

import { button, element } from "./dom";
import type { Frame, Message, Place } from "./protocol";

type Reveal = (place: Place) => void;

/** Null for a place such as `<repl>`, which has no tab to go to. */
function link(place: Place | null, reveal: Reveal): HTMLElement | null {
  if (!place || /^<.*>$/.test(place.file)) return null;
  return button(`${place.file}:${place.line}:${place.column}`, () => reveal(place), { class: "link" });
}

function renderFrame(frame: Frame, reveal: Reveal): HTMLElement {
  const locals = frame.locals.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element(
    "li",
    {},
    element("div", {}, element("code", {}, frame.text), " ", link(frame.place, reveal)),
    locals.length > 0 && element("dl", {}, ...locals),
  );
}

export function renderMessage(message: Message, reveal: Reveal): HTMLElement {
  const { place, frames, severity } = message;
  const text = element("pre", {}, message.text.trimEnd());
  const goTo = link(place, reveal);
  if (place && goTo) {
    text.classList.add("leads");
    // A click that ends a selection is someone copying the text.
    text.addEventListener("click", () => getSelection()?.isCollapsed !== false && reveal(place));
  }
  return element(
    "div",
    { class: `message ${severity}` },
    text,
    goTo && element("div", { class: "go-to" }, "Go to ", goTo),
    frames.length > 0 &&
      element(
        "details",
        severity === "stop" ? { open: "" } : {},
        element("summary", {}, "Calls and their locals"),
        element("ol", {}, ...frames.map((frame) => renderFrame(frame, reveal))),
      ),
  );
}
