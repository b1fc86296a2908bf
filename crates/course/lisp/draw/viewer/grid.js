// The view of a search through a maze.

import { unpack } from "./columns.js";
import { fill, html, onArrows, svg } from "./dom.js";
import { landmarks, SHADES } from "./maze.js";
import { costs, counts, history } from "./words.js";
/** @import { View, Walk } from "./types.js" */
/** @import { Maze } from "./maze.js" */

const NEVER = 2 ** 31 - 1;

/** @param {Maze} maze @param {Walk} walk @param {() => void} onChoice @returns {View} */
export function gridView(maze, walk, onChoice) {
  const { width, height } = maze;
  const cells = Int32Array.from(unpack(walk.cells));
  const [g, f] = [walk.g, walk.f ?? []].map(unpack);
  const perCell = () => new Int32Array(width * height);
  const [generated, first, visits] = [perCell().fill(NEVER), perCell().fill(NEVER), perCell()];
  /** @param {number} index */
  const exits = (index) => (index < walk.expansions ? maze.exits(cells[index]) : []);
  const [frontier, repeats] = [0, 1].map(() => new Int32Array(cells.length + 1));
  generated[maze.start] = 0;
  frontier[0] = 1;
  cells.forEach((cell, index) => {
    const step = index + 1;
    const isNew = first[cell] === NEVER;
    frontier[step] = frontier[index] - Number(isNew && generated[cell] < step);
    repeats[step] = repeats[index] + Number(!isNew);
    if (isNew) first[cell] = step;
    for (const [offset] of exits(index)) {
      if (Math.min(generated[cell + offset], first[cell + offset]) < NEVER) continue;
      generated[cell + offset] = step;
      frontier[step]++;
    }
  });

  const canvas = html("canvas", { width, height });
  if (Math.max(width, height) < 300) canvas.style.imageRendering = "pixelated";
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const { layer, trail } = landmarks(maze, walk);
  const tallies = svg("g", { class: "tallies" });
  const cursor = svg("rect", { class: "cursor", rx: 0.1 });
  const element = html("div", { class: "grid", tabindex: 0, role: "application",
    "aria-label": "Maze. The arrow keys choose a cell." },
    canvas, svg("svg", { viewBox: `0 0 ${width} ${height}` }, layer, tallies, cursor));
  const shadesPerStep = SHADES / cells.length;
  let now = 0;
  /** @type {Maze["colours"] | null} */
  let painted = null;

  /** @param {number} cell */
  function paint(cell) {
    const { wall, water, repeat, frontier, shades } = maze.colours;
    if (visits[cell] > 1) pixels[cell] = repeat;
    else if (visits[cell]) pixels[cell] = shades[Math.floor((first[cell] - 1) * shadesPerStep)];
    else if (generated[cell] <= now) pixels[cell] = frontier;
    else if (!maze.isDog && maze.walls[cell] === "2") pixels[cell] = water;
    else pixels[cell] = maze.isWall(cell) ? wall : 0;
  }

  /** Only the cells of the steps between are painted, which keeps a large maze smooth. */
  function show(/** @type {number} */ step) {
    if (step !== now || painted !== maze.colours) {
      const [from, to, change] = step > now ? [now, step, 1] : [step, now, -1];
      now = step;
      for (let index = from; index < to; index++) {
        visits[cells[index]] += change;
        paint(cells[index]);
        for (const move of exits(index)) paint(cells[index] + move[0]);
      }
      if (painted !== maze.colours) visits.forEach((_, cell) => paint(cell));
      painted = maze.colours;
      canvas.getContext("2d")?.putImageData(image, 0, 0);
      tallies.replaceChildren();
      if (Math.max(width, height) <= 24) visits.forEach(tally);
    }
    trail.style.visibility = step === cells.length ? "" : "hidden";
    return counts(frontier[step], repeats[step]);
  }

  /** @param {number} count @param {number} cell */
  function tally(count, cell) {
    const [x, y] = maze.place(cell);
    if (count > 1) tallies.append(svg("text", { x: x + 0.07, y: y + 0.2 }, `${count}`));
  }

  function describe() {
    const cell = maze.chosen.cell;
    if (cell < 0) return [];
    const [x, y] = maze.place(cell);
    const inset = maze.isDog ? 0.12 : 0;
    fill(cursor, { x: x + inset, y: y + inset, width: 1 - 2 * inset, height: 1 - 2 * inset });
    const where = `column ${x}, row ${y}: `;
    if (maze.isWall(cell)) return [`${where}a wall`];
    if (!visits[cell] && generated[cell] > now) return [`${where}not reached`];
    const steps = [];
    let cheapest = cell === maze.start ? 0 : Infinity;
    for (let index = 0; index < now; index++) {
      if (cells[index] === cell) steps.push(index + 1);
      if (visits[cell]) continue;
      for (const [offset, cost] of exits(index)) {
        if (cells[index] + offset === cell) cheapest = Math.min(cheapest, g[index] + cost);
      }
    }
    const latest = steps[steps.length - 1] - 1;
    const cost = steps.length ? g[latest] : cheapest;
    const h = maze.dots?.length && walk.f ? f[latest] - cost : maze.h[cell];
    return [...costs(cost, h, walk.f ? (f[latest] ?? null) : cost + h), where + history(steps)];
  }

  /** @param {number} x @param {number} y */
  function choose(x, y) {
    if (x < 0 || y < 0 || x >= width || y >= height) return;
    if (maze.chosen.cell === y * width + x) return;
    maze.chosen.cell = y * width + x;
    onChoice();
  }
  element.onpointermove = element.onpointerdown = (event) => {
    const box = element.getBoundingClientRect();
    choose(Math.floor(((event.clientX - box.left) / box.width) * width),
      Math.floor(((event.clientY - box.top) / box.height) * height));
  };
  element.onfocus = () => {
    const [x, y] = maze.place(maze.chosen.cell < 0 ? maze.start : maze.chosen.cell);
    choose(x, y);
  };
  onArrows(element, (across, down, event) => {
    const [[x, y], stride] = [maze.place(maze.chosen.cell), event.shiftKey ? 10 : 1];
    choose(Math.max(0, Math.min(width - 1, x + across * stride)),
      Math.max(0, Math.min(height - 1, y + down * stride)));
  });
  return { element, length: cells.length, show, describe };
}
