/** A maze that is being painted. A cell is an index into the grid, row by row. */

import type { Replay } from "./viewer";

export const SMALLEST_SIDE = 4;
export const LARGEST_SIDE = 120;

export class Drawing {
  constructor(
    readonly width: number,
    readonly height: number,
    readonly walls: boolean[],
    public start: number,
    public goal: number,
  ) {}

  /** Open floor with a wall round it. */
  static empty(width: number, height: number): Drawing {
    const drawing = new Drawing(width, height, [], width + 1, width * (height - 1) - 2);
    for (let cell = 0; cell < width * height; cell++) drawing.walls.push(drawing.#isEdge(...drawing.place(cell)));
    return drawing;
  }

  static ofReplay({ grid, runs }: Replay): Drawing | null {
    const goal = runs[0]?.walk?.goal ?? null;
    if (!grid || goal === null || Math.max(grid.width, grid.height) > LARGEST_SIDE) return null;
    return new Drawing(grid.width, grid.height, [...grid.walls].map((digit) => digit === "1"), grid.start, goal);
  }

  /** Null unless `toText` could have given `text`. */
  static ofText(text: string): Drawing | null {
    const rows = text.split("\n").slice(1, -1);
    const letters = [...rows.join("")];
    const walls = letters.map((letter) => letter === "%");
    const drawing = new Drawing(rows[0]?.length ?? 0, rows.length, walls, letters.indexOf("S"), letters.indexOf("G"));
    return drawing.start >= 0 && drawing.goal >= 0 && drawing.toText() === text ? drawing : null;
  }

  #isEdge(x: number, y: number): boolean {
    return x === 0 || y === 0 || x === this.width - 1 || y === this.height - 1;
  }

  place(cell: number): [x: number, y: number] {
    return [cell % this.width, Math.floor(cell / this.width)];
  }

  /** The nearest cell to a place that may be outside. */
  cellAt(x: number, y: number): number {
    const within = (value: number, size: number): number => Math.max(0, Math.min(size - 1, Math.floor(value)));
    return within(y, this.height) * this.width + within(x, this.width);
  }

  /** The cells from one to another, each beside the last, so that a quick stroke leaves no gap. */
  line(from: number, to: number): number[] {
    const [[x, y], [endX, endY]] = [this.place(from), this.place(to)];
    const [across, steps] = [Math.abs(endX - x), Math.abs(endX - x) + Math.abs(endY - y)];
    return Array.from({ length: steps + 1 }, (_, step) => {
      const sideways = steps === 0 ? 0 : Math.round((step * across) / steps);
      return this.cellAt(x + Math.sign(endX - x) * sideways, y + Math.sign(endY - y) * (step - sideways));
    });
  }

  copy(): Drawing {
    return new Drawing(this.width, this.height, [...this.walls], this.start, this.goal);
  }

  setWall(cell: number, isWall: boolean): void {
    if (cell !== this.start && cell !== this.goal) this.walls[cell] = isWall;
  }

  move(end: "start" | "goal", cell: number): void {
    if (cell === this.start || cell === this.goal) return;
    this[end] = cell;
    this.walls[cell] = false;
  }

  /** Keeps what fits, inside a new outer wall. */
  resized(width: number, height: number): Drawing {
    const next = Drawing.empty(width, height);
    const inside = (cell: number): number => {
      const [x, y] = this.place(cell);
      return next.cellAt(Math.min(x, width - 2), Math.min(y, height - 2));
    };
    this.walls.forEach((isWall, cell) => {
      const [x, y] = this.place(cell);
      if (isWall && !this.#isEdge(x, y) && x < width && y < height) next.walls[y * width + x] = true;
    });
    const [start, goal] = [inside(this.start), inside(this.goal)];
    next.goal = [goal, next.goal, next.start].find((cell) => cell !== start) ?? goal;
    next.start = start;
    next.walls[next.start] = next.walls[next.goal] = false;
    return next;
  }

  at(cell: number): "start" | "goal" | "wall" | "floor" {
    return cell === this.start ? "start" : cell === this.goal ? "goal" : this.walls[cell] ? "wall" : "floor";
  }

  /** In the assignment's own format, which any student's reader takes. */
  toText(): string {
    const letters = this.walls.map((_, cell) => ({ start: "S", goal: "G", wall: "%", floor: " " })[this.at(cell)]);
    const rows = Array.from({ length: this.height }, (_, y) => letters.slice(y * this.width, (y + 1) * this.width).join(""));
    return `${this.width} ${this.height}\n${rows.join("\n")}\n`;
  }
}
