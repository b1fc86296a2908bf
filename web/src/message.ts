/** An error or a warning, as an element. */

import { button, element } from "./dom";
import type { Message, Place } from "./protocol";

export type Reveal = (place: Place) => void;

/** Null for a place such as `<repl>`, which has no tab to go to. */
function link(place: Place | null, reveal: Reveal): HTMLElement | null {
  if (!place || /^<.*>$/.test(place.file)) return null;
  return button(`${place.file}:${place.line}:${place.column}`, () => reveal(place), { class: "link" });
}

/** A line of an excerpt: the source, or the marks beneath it. */
const EXCERPT_LINE = /^ *\d* *\|/;

/** Prose wraps. An excerpt scrolls, so that its marks stay under what they mark. */
export function renderReport(text: string, renderProse: (prose: string) => (Node | string)[] = (prose) => [prose]): HTMLElement {
  const runs: { isExcerpt: boolean; lines: string[] }[] = [];
  for (const line of text.trimEnd().split("\n")) {
    const [isExcerpt, last] = [EXCERPT_LINE.test(line), runs.at(-1)];
    if (last?.isExcerpt === isExcerpt) last.lines.push(line);
    else runs.push({ isExcerpt, lines: [line] });
  }
  const blocks = runs.map(({ isExcerpt, lines }) => {
    const text = `${lines.join("\n")}\n`;
    return isExcerpt ? element("span", { class: "excerpt" }, text) : element("span", {}, ...renderProse(text));
  });
  return element("pre", { class: "report" }, ...blocks);
}

function renderFrame(frame: Message["frames"][number], reveal: Reveal): HTMLElement {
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
  const text = renderReport(message.text);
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
