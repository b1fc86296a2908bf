/** The sliding puzzle's rules. A board is its tiles in row order, with 0 as the blank. */

export type Board = readonly number[];

export const widthOf = (board: Board): number => Math.sqrt(board.length);

export function placeOf(board: Board, tile: number): [x: number, y: number] {
  const cell = board.indexOf(tile);
  return [cell % widthOf(board), Math.floor(cell / widthOf(board))];
}

export function isSolved(board: Board): boolean {
  return board.every((tile, cell) => tile === (cell + 1) % board.length);
}

/** A move up or down changes the inversions by one less than the width. */
function isSolvable(board: Board): boolean {
  const tiles = board.filter((tile) => tile !== 0);
  const inversions = tiles.reduce((sum, tile, i) => sum + tiles.slice(i).filter((later) => later < tile).length, 0);
  const last = widthOf(board) - 1;
  return (inversions + last * (last - placeOf(board, 0)[1])) % 2 === 0;
}

/** A random solvable board. Its blank is off the edges, so that each arrow key has a move to begin with. */
export function shuffled(width: number): Board {
  for (;;) {
    const board: number[] = [];
    for (let tile = 0; tile < width * width; tile++) board.splice(Math.floor(Math.random() * (tile + 1)), 0, tile);
    if (isSolvable(board) && placeOf(board, 0).every((coordinate) => coordinate > 0 && coordinate < width - 1)) return board;
  }
}

/** Null if the tile is not beside the blank. */
export function slide(board: Board, tile: number): Board | null {
  const [[x, y], [blankX, blankY]] = [placeOf(board, tile), placeOf(board, 0)];
  if (Math.abs(x - blankX) + Math.abs(y - blankY) !== 1) return null;
  return board.map((each) => (each === tile ? 0 : each === 0 ? tile : each));
}

/** The tile that would slide that way into the blank. */
export function tileGoing(board: Board, across: number, down: number): number | undefined {
  const [blankX, blankY] = placeOf(board, 0);
  const x = blankX - across;
  return x >= 0 && x < widthOf(board) ? board[(blankY - down) * widthOf(board) + x] : undefined;
}
