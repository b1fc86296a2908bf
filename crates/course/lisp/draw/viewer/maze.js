// What stays the same in a maze from step to step: its walls, colours and landmarks.

import { unpack } from "./columns.js";
import { html, svg } from "./dom.js";
/** @import { Grid, Walk } from "./types.js" */

export const SHADES = 48;

/** The theme's colours as pixels, since a canvas knows no CSS. @param {HTMLElement} within */
export function palette(within) {
  const probe = within.appendChild(html("i"));
  /** @param {string} name */
  const channels = (name) => {
    probe.style.color = `var(--${name})`;
    return (getComputedStyle(probe).color.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
  };
  /** @param {number[]} rgb */
  const pixel = ([r, g, b]) => new Uint32Array(Uint8Array.of(r, g, b, 255).buffer)[0];
  const [early, late] = ["early", "late"].map(channels);
  const [wall, water, frontier, repeat] =
    ["wall", "water", "frontier", "repeat"].map(channels).map(pixel);
  probe.remove();
  const shades = Array.from({ length: SHADES }, (_, shade) =>
    pixel(early.map((from, i) => from + ((late[i] - from) * shade) / (SHADES - 1))));
  return { wall, water, frontier, repeat, shades };
}

/**
 * What the views of one maze share.
 * @param {Grid} grid @param {boolean} isDog @param {{cell: number}} chosen
 */
export function mazeOf(grid, isDog, chosen) {
  const moves = unpack(grid.moves);
  return {
    ...grid, isDog, h: unpack(grid.h), chosen, colours: palette(html("div")),
    /** @param {number} cell */
    exits: (cell) => grid.patterns[moves[cell]] ?? [],
    /** @param {number} cell */
    isWall: (cell) => !isDog && grid.walls[cell] === "1",
    /** @param {number} cell */
    place: (cell) => [cell % grid.width, Math.floor(cell / grid.width)],
  };
}
/** @typedef {ReturnType<typeof mazeOf>} Maze */

/** The thin walls, the path, the start and the goal. @param {Maze} maze @param {Walk} walk */
export function landmarks(maze, walk) {
  // On a huge maze these are wider than a cell, or they could not be seen.
  const scale = Math.max(1, Math.max(maze.width, maze.height) / 60);
  const sides = ["m1 0v1", "m0 1h1", "v1", "h1"];
  const walls = [...(maze.isDog ? maze.walls : "")].flatMap((digit, cell) =>
    sides.filter((_, bit) => (parseInt(digit, 16) >> bit) & 1)
      .map((line) => `M${maze.place(cell)}${line}`));
  const points = Array.from(unpack(walk.path), (cell) => maze.place(cell).map((n) => n + 0.5));
  const trail = svg("path", { d: points.length ? `M${points.join(" ")}` : "",
    style: "stroke: var(--path)", "stroke-width": (maze.isDog ? 0.12 : 0.26) * scale });
  /** @param {string} letter @param {string} colour */
  const badge = (letter, colour) => [svg("circle", { r: 0.46, fill: colour }),
    svg("text", { style: "fill: #fff; font-weight: bold", "font-size": 0.62 }, letter)];
  /** @param {string} d @param {string} stroke @param {number} width */
  const line = (d, stroke, width) => svg("path", { d, stroke, "stroke-width": width });
  const dog = [svg("circle", { r: 0.26, fill: "#d9a066" }),
    line("M-.23-.14l-.06.2M.23-.14l.06.2", "#6b4423", 0.15),
    line("M-.09-.05h0M.09-.05h0M-.02.09h.04", "#222", 0.07)];
  const jar = [svg("rect", { x: -0.22, y: -0.18, width: 0.44, height: 0.48, rx: 0.07,
    fill: "#b9772e" }), line("M-.15-.24h.3", "#dc2626", 0.13),
    line("M-.1.06h.2", "#fff7e0", 0.2)];
  /** @param {number | null} cell @param {SVGElement[]} shapes */
  const marker = (cell, shapes) => cell === null ? "" : svg("g",
    { transform: `translate(${maze.place(cell).map((n) => n + 0.5)}) scale(${scale})` },
    ...shapes);
  const layer = svg("g", {}, line(walls.join(""), "var(--wall)", 0.1), trail,
    ...(maze.dots ?? []).map((dot) => marker(dot, [svg("circle", { r: 0.22, fill: "#dc2626" })])),
    marker(walk.goal, maze.isDog ? jar : badge("G", "#dc2626")),
    marker(maze.start, maze.isDog ? dog : badge("S", "#15803d")));
  return { layer, trail };
}
