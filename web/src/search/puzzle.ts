/** The page where the sliding puzzle is played. */

import { button, element, reasonOf } from "../dom";
import { Lisp, Terminated } from "../lisp";
import { type Board, isSolved, placeOf, shuffled, slide, tileGoing } from "./board";
import { ARROWS, bar, menu } from "./controls";

const MILLISECONDS_A_MOVE = 220;
const HELP = "Click a tile beside the blank, or use the arrows. U undoes, H hints, N takes the next step, and S solves.";

export class PuzzlePage {
  #lisp = new Lisp();
  #board: Board = [];
  /** The tiles slid so far. */
  #moves: number[] = [];
  /** The tiles still to slide, while the player keeps to a solution. */
  #plan: number[] = [];
  #isHinted = false;
  #isSolving = false;
  #timer = 0;
  #tiles: HTMLElement[] = [];

  #size = menu("Size", { 3: "3 × 3", 4: "4 × 4", 5: "5 × 5" }, () => this.#shuffle());
  #undo = button("Undo", () => this.#takeBack());
  #hint = button("Hint", () => this.#withPlan(() => this.#showHint()));
  #step = button("Step", () => this.#withPlan(() => this.#advance()));
  #solve = button("Solve", () => this.#toggleSolving(), { class: "primary search-run" });
  #count = element("span", { class: "search-status search-moves" });
  #said = element("p", { class: "search-said", role: "status" });
  #frame = element("div", { class: "search-board", tabindex: "0", role: "application", "aria-label": `Sliding puzzle. ${HELP}` });
  readonly element = element(
    "div",
    {},
    bar(this.#size, button("Shuffle", () => this.#shuffle()), this.#undo, this.#hint, this.#step, this.#solve, this.#count),
    this.#frame,
    this.#said,
    element("p", { class: "search-help muted centred" }, HELP),
  );

  constructor() {
    this.#size.value = "4";
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.#shuffle();
  }

  /** Lets the arrow keys reach the board. */
  focus(): void {
    this.#frame.focus();
  }

  stop(): void {
    if (this.#lisp.isBusy) this.#lisp.terminate();
    clearTimeout(this.#timer);
    this.#isSolving = false;
    this.#draw();
  }

  #shuffle(): void {
    this.#board = shuffled(Number(this.#size.value));
    [this.#moves, this.#plan, this.#isHinted] = [[], [], false];
    this.#tiles = this.#board.slice(1).map((_, index) => {
      const tile = element("div", { class: "search-tile" }, `${index + 1}`);
      tile.addEventListener("click", () => this.#play(index + 1));
      return tile;
    });
    this.#frame.style.setProperty("--width", this.#size.value);
    this.#frame.replaceChildren(...this.#tiles);
    this.stop();
  }

  #press(event: KeyboardEvent): void {
    if (event.target === this.#size || event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const control = { u: this.#undo, backspace: this.#undo, h: this.#hint, n: this.#step, s: this.#solve }[event.key.toLowerCase()];
    if (!arrow && !control) return;
    event.preventDefault();
    if (arrow) this.#play(tileGoing(this.#board, ...arrow));
    control?.click();
  }

  #play(tile: number | undefined): void {
    if (tile === undefined || isSolved(this.#board) || !slide(this.#board, tile)) return;
    this.#move(tile);
    this.stop();
  }

  #move(tile: number): void {
    this.#board = slide(this.#board, tile) ?? this.#board;
    this.#moves.push(tile);
    this.#plan = this.#plan[0] === tile ? this.#plan.slice(1) : [];
    this.#isHinted = false;
  }

  #takeBack(): void {
    const tile = this.#moves.pop();
    if (tile === undefined) return;
    this.#board = slide(this.#board, tile) ?? this.#board;
    if (this.#plan.length > 0) this.#plan.unshift(tile);
    this.#isHinted = false;
    this.stop();
  }

  /** Any move withdraws the request, so an answer is always for the board as it stands. */
  #withPlan(act: () => void): void {
    this.stop();
    if (this.#plan.length > 0) return act();
    const answer = this.#lisp.ask("slide", { tiles: [...this.#board] });
    this.#draw();
    answer.then(
      (plan) => {
        this.#plan = plan;
        act();
      },
      (error: unknown) => {
        if (error instanceof Terminated) return;
        this.stop();
        this.#said.textContent = `The solver failed: ${reasonOf(error)}`;
      },
    );
  }

  #showHint(): void {
    this.#isHinted = true;
    this.#draw();
  }

  #advance(): void {
    if (this.#plan[0] !== undefined) this.#move(this.#plan[0]);
    this.#isSolving &&= this.#plan.length > 0;
    if (this.#isSolving) this.#timer = window.setTimeout(() => this.#advance(), MILLISECONDS_A_MOVE);
    this.#draw();
  }

  #toggleSolving(): void {
    if (this.#isSolving || this.#lisp.isBusy) return this.stop();
    this.#withPlan(() => {
      this.#isSolving = true;
      this.#advance();
    });
  }

  #draw(): void {
    const [board, isWon] = [this.#board, isSolved(this.#board)];
    const moves = (count: number): string => `${count} move${count === 1 ? "" : "s"}`;
    this.#tiles.forEach((tile, index) => {
      const [x, y] = placeOf(board, index + 1);
      tile.style.translate = `${100 * x}% ${100 * y}%`;
      tile.classList.toggle("home", board[index] === index + 1);
      tile.classList.toggle("movable", !isWon && slide(board, index + 1) !== null);
      tile.classList.toggle("hinted", this.#isHinted && this.#plan[0] === index + 1);
    });
    this.#frame.setAttribute("aria-description", board.map((tile) => tile || "blank").join(" "));
    const focused = document.activeElement;
    this.#undo.disabled = this.#moves.length === 0;
    this.#hint.disabled = this.#step.disabled = this.#solve.disabled = isWon;
    // A disabled button would swallow the keys.
    if (focused?.matches(":disabled") && this.element.contains(focused)) this.#frame.focus();
    this.#solve.textContent = this.#isSolving || this.#lisp.isBusy ? "Pause" : "Solve";
    this.#count.textContent = moves(this.#moves.length);
    const hint = this.#isHinted ? `Slide ${this.#plan[0]}. ` : "";
    const left = this.#plan.length > 0 ? `${hint}This solution has ${moves(this.#plan.length)} to go.` : "";
    this.#said.textContent = isWon ? `Solved in ${moves(this.#moves.length)}.` : this.#lisp.isBusy ? "Thinking…" : left;
    this.#said.classList.toggle("won", isWon);
  }
}
