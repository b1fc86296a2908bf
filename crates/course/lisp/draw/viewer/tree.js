// The view of a search tree.

import { html, onArrows, svg } from "./dom.js";
import { costs, counts, history } from "./words.js";
/** @import { Tree, View } from "./types.js" */

/** The lines in a node's box. @param {string} state @param {boolean} isBoard */
function nodeLines(state, isBoard) {
  const tiles = (isBoard && state.match(/\d+/g)) || [];
  const side = Math.sqrt(tiles.length);
  if (side < 2 || side % 1) {
    const characters = [...state];
    return [characters.length > 18 ? `${characters.slice(0, 17).join("")}\u2026` : state];
  }
  const padded = tiles.map((tile) => (tile === "0" ? "" : tile).padStart(side > 3 ? 2 : 1));
  return Array.from({ length: side }, (_, row) =>
    padded.slice(row * side, (row + 1) * side).join(" ").replaceAll(" ", "\u00a0"));
}

/** @param {Tree} tree @param {boolean} isBoard @param {() => void} onChoice @returns {View} */
export function treeView({ nodes, path, steps }, isBoard, onChoice) {
  const lines = nodes.map((node) => nodeLines(node.state, isBoard));
  const boxWidth = 14 + 7.3 * Math.max(2, ...lines.flat().map((line) => line.length));
  const boxHeight = 10 + 13 * Math.max(...lines.map((each) => each.length));
  const children = nodes.map((_, parent) =>
    nodes.flatMap((it, i) => (it.parent === parent ? i : [])));
  const places = nodes.map(() => ({ x: 0, y: 0 }));
  let leaves = 0;
  // Each leaf has a column of its own, and a parent stands midway over its children.
  (function arrange(/** @type {number} */ index, /** @type {number} */ depth) {
    for (const child of children[index]) arrange(child, depth + 1);
    const below = children[index].map((child) => places[child].x);
    const x = below.length ? (below[0] + below[below.length - 1]) / 2
      : 12 + (leaves++ + 0.5) * (boxWidth + 8);
    places[index] = { x, y: 12 + depth * (boxHeight + 22) };
  })(0, 0);

  let [now, chosen] = [0, -1];
  const groups = nodes.map(({ parent }, index) => {
    const { x, y } = places[index];
    const from = parent === null ? null : places[parent].x;
    const edge = from === null ? ""
      : `M${from} ${y - 22}C${from} ${y - 6} ${x} ${y - 16} ${x} ${y}`;
    const box = svg("g", {},
      svg("rect", { x: x - boxWidth / 2, y, width: boxWidth, height: boxHeight, rx: 5 }),
      ...lines[index].map((line, row) => svg("text", { x, y: y + 11.5 + 13 * row }, line)));
    box.onpointerenter = () => choose(index);
    return svg("g", {}, svg("path", { d: edge }), box);
  });
  const width = 24 + leaves * (boxWidth + 8);
  const height = 12 + boxHeight + Math.max(...places.map(({ y }) => y));
  const element = html("div", { class: "tree", tabindex: 0, role: "application",
    "aria-label": "Search tree. The arrow keys choose a node." },
    svg("svg", { viewBox: `0 0 ${width} ${height}`, width,
      style: `width: ${width}px; max-width: max(100%, ${0.8 * width}px)` }, ...groups));

  /** @param {number} index */
  const entries = (index) => nodes[index].entered.filter((step) => step <= now);
  /** The steps so far that entered any node with the same state. @param {number} index */
  const twinEntries = (index) => nodes
    .flatMap((node, i) => (node.twin === nodes[index].twin ? entries(i) : []))
    .sort((a, b) => a - b);

  /** @param {number} step */
  function show(step) {
    now = step;
    let [frontier, repeats] = [0, 0];
    nodes.forEach((node, index) => {
      const again = entries(index).filter((at) => at !== twinEntries(index)[0]).length;
      const isWaiting = node.born <= Math.min(now, path.length ? steps - 1 : steps);
      const look = again ? "repeat" : entries(index).length ? "early"
        : isWaiting ? "frontier" : "paper";
      frontier += Number(look === "frontier");
      repeats += again;
      groups[index].style.setProperty("--fill", `var(--${look})`);
      groups[index].style.visibility = node.born <= now ? "" : "hidden";
      groups[index].classList.toggle("solution", now === steps && path.includes(index));
    });
    return `${counts(frontier, repeats)} in the tree`;
  }

  function describe() {
    groups.forEach((group, index) => group.classList.toggle("chosen", index === chosen));
    if (chosen < 0 || nodes[chosen].born > now) return [];
    const { state, action, g, h, f, born } = nodes[chosen];
    const isBeyond = path.length > 0 && born === steps;
    const status = isBeyond ? "on the solution, beyond the steps drawn"
      : history(entries(chosen).length ? twinEntries(chosen) : []);
    return [...costs(g, h, f), `${state}${action === null ? "" : `, by ${action}`}: ${status}`];
  }

  /** @param {number} index */
  function choose(index) {
    chosen = index;
    onChoice();
  }
  element.onfocus = () => choose(Math.max(chosen, 0));
  onArrows(element, (across, down) => {
    const isShown = (/** @type {number} */ index) => nodes[index].born <= now;
    const row = [...nodes.keys()].filter((i) => isShown(i) && places[i].y === places[chosen].y)
      .sort((a, b) => places[a].x - places[b].x);
    const next = down < 0 ? nodes[chosen].parent
      : down > 0 ? children[chosen].find(isShown) : row[row.indexOf(chosen) + across];
    choose(next ?? chosen);
    groups[chosen].lastElementChild?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  return { element, length: steps, show, describe };
}
