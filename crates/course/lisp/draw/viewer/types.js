// The JSON of a replay, and what shows it.
//
// A step is one node entered. A cell is an index into the grid, row by row.

/**
 * @typedef {(number | null)[] | {scale: number, packed: string}} Column See COLUMN in json.lisp.
 * @typedef {object} Grid
 * @property {number} width
 * @property {number} height
 * @property {number} start
 * @property {string} walls See WALL-DIGITS in replay.lisp.
 * @property {number[]} [dots] Cells that must all be visited. With any, `h` varies within a cell.
 * @property {Column} h For each cell.
 * @property {Column} moves For each cell that was expanded, an index into `patterns`.
 * @property {[offset: number, cost: number][][]} patterns
 * @typedef {object} Walk A search of a grid. `cells`, `g` and `f` have an entry for each step.
 * @property {Column} cells
 * @property {Column} g
 * @property {Column | null} f Null if it is always g + h.
 * @property {number} expansions The steps that took successors: all but the goal's.
 * @property {number | null} goal
 * @property {Column} path
 * @typedef {object} TreeNode A parent comes before its children.
 * @property {string} state
 * @property {string | null} action
 * @property {number | null} parent
 * @property {number} twin The first node with the same state.
 * @property {number} born The step that generated it.
 * @property {number[]} entered The steps that entered it.
 * @property {number | null} g
 * @property {number | null} h
 * @property {number | null} f
 * @typedef {{steps: number, nodes: TreeNode[], path: number[]}} Tree
 * @typedef {{tiles: number[], blanks: number[]}} Board The start, and the blank's way from it.
 * @typedef {{name: string, summary: string, note: string | null, omitted?: string | null,
 *   walk?: Walk, tree?: Tree, board?: Board}} Run
 * @typedef {{version: 1, title: string, kind: "maze" | "dog" | "puzzle" | "tree", runs: Run[],
 *   grid: Grid | null}} Replay
 *
 * @typedef {object} View A picture of a search, in which a cell or a node can be chosen.
 * @property {HTMLElement} element
 * @property {number} length In steps.
 * @property {(step: number) => string} show Draws that step, and returns its counts.
 * @property {() => (string | Node)[]} [describe] What is known of the choice.
 * @typedef {{steps: number, goTo(step: number): void, focus(): void, destroy(): void}} Viewer
 */

export {};
