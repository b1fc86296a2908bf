"use strict";
const main = document.querySelector("main");
const slider = document.getElementById("slider");
const playButton = document.getElementById("play");
const width = Number(main.dataset.width);
const shades = main.dataset.shades.split(" ");
const isPuzzle = main.classList.contains("puzzle");

// A view has a length in steps, and shows its search as it stood after any number of them.
function gridView(figure, cells) {
  const canvas = figure.querySelector("canvas");
  const context = canvas.getContext("2d");
  let drawn = 0;
  const show = (steps) => {
    if (steps < drawn) {
      context.clearRect(0, 0, canvas.width, canvas.height);
      drawn = 0;
    }
    for (; drawn < steps; drawn++) {
      context.fillStyle = shades[Math.floor((drawn * shades.length) / cells.length)];
      context.fillRect(cells[drawn] % width, Math.floor(cells[drawn] / width), 1, 1);
    }
    return `explored ${steps} of ${cells.length} cells`;
  };
  return { figure, length: cells.length, show };
}

function puzzleView(figure, blanks) {
  const start = [];
  for (const tile of figure.querySelectorAll("[data-cell]")) start[tile.dataset.cell] = tile;
  const show = (steps) => {
    const board = start.slice();
    for (let move = 0; move < steps; move++) {
      board[blanks[move]] = board[blanks[move + 1]];
      delete board[blanks[move + 1]];
    }
    board.forEach((tile, cell) => {
      tile.style.transform = `translate(${cell % width}px, ${Math.floor(cell / width)}px)`;
    });
    return `move ${steps} of ${blanks.length - 1}`;
  };
  return { figure, length: blanks.length - 1, show };
}

const views = [...document.querySelectorAll("figure")].map((figure) => {
  const steps = figure.dataset.steps.split(" ").filter(Boolean).map(Number);
  return (isPuzzle ? puzzleView : gridView)(figure, steps);
});
const last = Math.max(...views.map((view) => view.length));
let timer = null;

function goTo(step) {
  slider.value = step;
  for (const view of views) {
    const steps = Math.min(slider.valueAsNumber, view.length);
    view.figure.querySelector(".count").textContent = view.show(steps);
    view.figure.classList.toggle("done", steps === view.length);
  }
  document.getElementById("position").textContent = `${slider.value} / ${last}`;
}

function pause() {
  clearInterval(timer);
  timer = null;
  playButton.textContent = "Play";
}

// A replay lasts about twelve seconds, unless that would be too slow to watch.
function play() {
  const delay = Math.min(isPuzzle ? 400 : 150, Math.max(30, 12000 / last));
  const stride = Math.max(1, Math.round((last * delay) / 12000));
  if (slider.valueAsNumber === last) goTo(0);
  playButton.textContent = "Pause";
  timer = setInterval(() => {
    goTo(slider.valueAsNumber + stride);
    if (slider.valueAsNumber === last) pause();
  }, delay);
}

function stepBy(steps) {
  pause();
  goTo(slider.valueAsNumber + steps);
}

const toggle = () => (timer === null ? play() : pause());
playButton.addEventListener("click", toggle);
document.getElementById("step").addEventListener("click", () => stepBy(1));
document.getElementById("back").addEventListener("click", () => stepBy(-1));
slider.addEventListener("input", () => stepBy(0));
document.addEventListener("keydown", (event) => {
  const keys = { " ": toggle, ArrowRight: () => stepBy(1), ArrowLeft: () => stepBy(-1) };
  const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
  if (keys[event.key] && !pressesButton && !event.altKey && !event.metaKey) {
    event.preventDefault();
    keys[event.key]();
  }
});

slider.max = last;
goTo(0);
