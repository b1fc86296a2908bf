// The view of a sliding puzzle's solution.

import { html, svg } from "./dom.js";
/** @import { Board, View } from "./types.js" */

/** @param {Board} board @returns {View} */
export function boardView({ tiles, blanks }) {
  const side = Math.sqrt(tiles.length);
  const pieces = tiles.map((tile) => tile === 0 ? null : svg("g", {},
    svg("rect", { x: 0.05, y: 0.05, width: 0.9, height: 0.9, rx: 0.1, fill: "var(--early)" }),
    svg("text", { x: 0.5, y: 0.5, "font-size": 0.48 }, `${tile}`)));
  const element = html("div", { class: "board" }, svg("svg", { viewBox: `0 0 ${side} ${side}` },
    svg("rect", { width: side, height: side, rx: 0.12, style: "fill: var(--tray)" }),
    ...pieces.filter((piece) => piece !== null)));
  /** @param {number} moves */
  function show(moves) {
    const board = pieces.slice();
    for (let move = 0; move < moves; move++) {
      [board[blanks[move]], board[blanks[move + 1]]] = [board[blanks[move + 1]], null];
    }
    board.forEach((piece, cell) => piece?.style.setProperty("transform",
      `translate(${cell % side}px, ${Math.floor(cell / side)}px)`));
    return `move ${moves} of ${blanks.length - 1}`;
  }
  return { element, length: blanks.length - 1, show };
}
