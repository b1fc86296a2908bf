/** Painting a maze, by pointer or by keyboard. */

import { button, element } from "../dom";
import type { TextFile } from "../storage";
import { ARROWS, bar, choice } from "./controls";
import { Drawing, LARGEST_SIDE, SMALLEST_SIDE } from "./drawing";
import { notice } from "./report";

export interface PainterOptions {
  drawing: Drawing;
  name: string;
  remark: string | null;
  exists: (name: string) => boolean;
  /** Is given the painting as it stands, after each stroke and each other change. */
  keep: (painting: TextFile) => void;
  close: (saved: TextFile | null) => void;
}

type Tool = "Wall" | "Erase" | "Start" | "Goal";
type Brush = (cell: number) => void;

const HELP = "Drag to paint. By keyboard: the arrows move, Space paints, Shift and an arrow paints a line, and S and G place the start and the goal.";

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

function picture(drawing: Drawing, cursor: number): SVGElement {
  const { width, height } = drawing;
  const at = (cell: number): string => drawing.place(cell).join(" ");
  const lines = (count: number, line: (index: number) => string): string => Array.from({ length: count + 1 }, (_, i) => line(i)).join("");
  const badge = (cell: number, letter: string): SVGElement =>
    shape(
      "g",
      { class: drawing.at(cell), transform: `translate(${at(cell)})` },
      shape("circle", { cx: 0.5, cy: 0.5, r: 0.46 }),
      shape("text", { x: 0.5, y: 0.5, "font-size": 0.62 }, letter),
    );
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    shape("path", { class: "walls", d: drawing.walls.map((isWall, cell) => (isWall ? `M${at(cell)}h1v1h-1z` : "")).join("") }),
    shape("path", { class: "rules", d: lines(width, (x) => `M${x} 0v${height}`) + lines(height, (y) => `M0 ${y}h${width}`) }),
    badge(drawing.start, "S"),
    badge(drawing.goal, "G"),
    shape("path", { class: "cursor", d: `M${at(cursor)}h1v1h-1z` }),
  );
}

export function painter({ drawing, name, remark, exists, keep, close }: PainterOptions): HTMLElement {
  const earlier: Drawing[] = [];
  let tool: Tool = "Wall";
  let cursor = drawing.start;
  let stroke: Brush | null = null;

  const canvas = element("div", { class: "search-canvas", tabindex: "0", role: "application", "aria-label": `Maze. ${HELP}` });
  const where = element("span", { class: "search-status muted", role: "status" });
  const side = (label: string): HTMLInputElement =>
    element("input", { type: "number", min: `${SMALLEST_SIDE}`, max: `${LARGEST_SIDE}`, required: "", "aria-label": label });
  const [width, height] = [side("Width"), side("Height")];
  const fileName = element("input", { type: "text", value: name, "aria-label": "File name", spellcheck: "false" });
  const undo = button("Undo", () => replace(earlier.pop() ?? drawing));
  const save = button("", finish, { class: "primary" });
  let kept = { name, text: drawing.toText() };

  /** A stroke under way is not kept at each cell, since keeping writes the whole project. */
  function keepChanges(): void {
    if (stroke) return;
    const painting = { name: fileName.value, text: drawing.toText() };
    if (painting.name !== kept.name || painting.text !== kept.text) keep((kept = painting));
  }

  function draw(): void {
    const [x, y] = drawing.place(cursor);
    canvas.style.setProperty("--shape", `${drawing.width / drawing.height}`);
    canvas.replaceChildren(picture(drawing, cursor));
    where.textContent = `column ${x}, row ${y}: ${drawing.at(cursor)}`;
    undo.disabled = earlier.length === 0;
    keepChanges();
  }

  function replace(next: Drawing): void {
    cursor = next.cellAt(...drawing.place(cursor));
    drawing = next;
    [width.valueAsNumber, height.valueAsNumber] = [next.width, next.height];
    draw();
  }

  function change(next: Drawing): void {
    earlier.push(drawing);
    replace(next);
  }

  /** With `toggles`, a stroke of wall that begins on a wall erases. */
  function begin(using: Tool, toggles: boolean): Brush {
    change(drawing.copy());
    if (using === "Start" || using === "Goal") return (cell) => drawing.move(using === "Start" ? "start" : "goal", cell);
    const isWall = using === "Wall" && !(toggles && drawing.walls[cursor]);
    return (cell) => drawing.setWall(cell, isWall);
  }

  function pointed({ clientX, clientY }: PointerEvent): number {
    const box = canvas.getBoundingClientRect();
    return drawing.cellAt(((clientX - box.left) / box.width) * drawing.width, ((clientY - box.top) / box.height) * drawing.height);
  }

  canvas.onpointerdown = (event): void => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    cursor = pointed(event);
    const grabbed = drawing.at(cursor);
    stroke = begin(grabbed === "start" ? "Start" : grabbed === "goal" ? "Goal" : tool, true);
    stroke(cursor);
    draw();
  };
  canvas.onpointermove = (event): void => {
    const cell = pointed(event);
    if (cell === cursor) return;
    if (stroke) drawing.line(cursor, cell).forEach(stroke);
    cursor = cell;
    draw();
  };
  canvas.onlostpointercapture = (): void => {
    stroke = null;
    keepChanges();
  };
  canvas.onkeydown = (event): void => {
    const [arrow, key] = [ARROWS[event.key], event.key.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key !== "z") return;
      undo.click();
    } else if (arrow) {
      const [from, [x, y]] = [cursor, drawing.place(cursor)];
      cursor = drawing.cellAt(x + arrow[0], y + arrow[1]);
      if (event.shiftKey) [from, cursor].forEach(begin(tool, false));
    } else if (key === " " || key === "enter") begin(tool, true)(cursor);
    else if (key === "s" || key === "g") begin(key === "s" ? "Start" : "Goal", false)(cursor);
    else return;
    event.preventDefault();
    draw();
  };

  width.onchange = height.onchange = (): void => {
    if (width.reportValidity() && height.reportValidity()) change(drawing.resized(width.valueAsNumber, height.valueAsNumber));
  };

  const chosenName = (): string => `${fileName.value.trim().replace(/\.lay$/i, "")}.lay`;

  function checkName(): void {
    const isPlain = /^[^./\\:*?"<>|][^/\\:*?"<>|]*\.lay$/.test(chosenName());
    fileName.setCustomValidity(isPlain ? "" : "Give a plain file name, such as my-maze.lay.");
    save.textContent = exists(chosenName()) ? "Replace and search" : "Save and search";
  }

  function finish(): void {
    if (fileName.reportValidity()) close({ name: chosenName(), text: drawing.toText() });
  }

  fileName.oninput = (): void => {
    checkName();
    keepChanges();
  };
  checkName();
  replace(drawing);
  return element(
    "div",
    { class: "search-painter" },
    bar(
      choice<Tool>("Tool", ["Wall", "Erase", "Start", "Goal"], (chosen) => (tool = chosen)),
      element("span", { class: "search-size" }, width, " × ", height),
      undo,
      button("Clear", () => change(Drawing.empty(Math.max(SMALLEST_SIDE, drawing.width), Math.max(SMALLEST_SIDE, drawing.height)))),
    ),
    element("div", { class: "search-notes" }, remark !== null && notice("plain", remark), canvas),
    bar(fileName, save, button("Cancel", () => close(null)), where),
    element("p", { class: "search-help muted" }, HELP),
  );
}
