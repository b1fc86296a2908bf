// The viewer of rlisp's replays: the slider, the buttons and the keys.
//
//   const viewer = mount(element, json);   // json is from rlisp/draw:replay-json
//
// WRITE-VIEWER in ../html.lisp joins these modules into one script. So an import takes one line,
// `export` begins a declaration, and no two modules declare the same name.

import { boardView } from "./board.js";
import { figureOf, legend } from "./captions.js";
import { fill, html } from "./dom.js";
import { gridView } from "./grid.js";
import { mazeOf, palette } from "./maze.js";
import { STYLE } from "./style.js";
import { treeView } from "./tree.js";
import { number } from "./words.js";
/** @import { Replay, Viewer } from "./types.js" */
/** @import { Maze } from "./maze.js" */

/**
 * Shows a replay, or several of one problem, in place of `host`'s contents, at the last step.
 * @param {HTMLElement} host @param {string | Replay | (string | Replay)[]} data
 * @param {{compact?: boolean, still?: boolean, cell?: number}} options A `still` picture has no
 *   controls, and `cell` is chosen at first. @returns {Viewer}
 */
export function mount(host, data, { compact = false, still = false, cell = -1 } = {}) {
  /** @type {Replay[]} */
  const replays = [data].flat().map((it) => (typeof it === "string" ? JSON.parse(it) : it));
  const foreign = replays.find(({ version }) => version !== 1);
  if (foreign) throw new Error(`cannot show a replay of version ${foreign.version}`);
  const chosen = { cell };
  const mazes = replays.map(({ grid, kind }) => grid && mazeOf(grid, kind === "dog", chosen));
  const maze = mazes.find((it) => it);
  const refresh = () => goTo(slider.valueAsNumber);
  const figures = replays.flatMap(({ runs, kind }, i) => runs.map((run) => figureOf(run, [
    mazes[i] && run.walk && gridView(/** @type {Maze} */ (mazes[i]), run.walk, refresh),
    run.tree && treeView(run.tree, kind === "puzzle", refresh),
    run.board && boardView(run.board),
  ].filter((view) => !!view))));
  const last = Math.max(0, ...figures.map((figure) => figure.length));
  const slider = html("input", { type: "range", max: last, value: last, "aria-label": "Step" });
  const position = html("span", { class: "position",
    style: `min-width: ${9 + 2 * number(last).length}ch; text-align: right` });
  const back = html("button", { title: "Left arrow or comma" }, "Back");
  const play = html("button", { title: "Space", class: "play" }, "Play");
  const forward = html("button", { title: "Right arrow or full stop" }, "Step");
  const gallery = html("div", { class: "figures" }, ...figures.map((figure) => figure.element));
  if (maze) {
    fill(gallery, { class: "figures grids", style: `--across: ${Math.min(2, figures.length)};
      --down: ${figures.length > 2 ? 2 : 1}; --shape: ${maze.width / maze.height}` });
  }
  const hasLegend = replays.some(({ runs }) => runs.some((run) => run.walk ?? run.tree));
  const viewer = html("div", { class: compact ? "viewer compact" : "viewer", tabindex: -1 },
    html("header", still ? { style: "display: none" } : {}, html("h1", {}, replays[0].title), back, play, forward, slider, position,
      hasLegend ? legend(maze ? "cell" : "node", compact) : ""), gallery);
  const shell = html("div", { style: "display: grid; min-width: 0" });
  shell.attachShadow({ mode: "open" }).append(html("style", {}, STYLE), viewer);
  host.replaceChildren(shell);
  let frame = 0;

  /** @param {number} step */
  function goTo(step) {
    slider.valueAsNumber = step;
    for (const figure of figures) figure.show(slider.valueAsNumber);
    position.textContent = `step ${number(slider.valueAsNumber)} of ${number(last)}`;
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = 0;
    play.textContent = "Play";
  }

  // A replay lasts twelve seconds, unless that would be too slow to watch.
  function toggle() {
    if (frame) return pause();
    const from = slider.valueAsNumber === last ? 0 : slider.valueAsNumber;
    const [began, pace] = [performance.now(), Math.min(maze ? 150 : 400, 12000 / last)];
    play.textContent = "Pause";
    (function tick() {
      const step = Math.min(last, from + Math.floor((performance.now() - began) / pace));
      if (step !== slider.valueAsNumber) goTo(step);
      if (step === last) pause();
      else frame = requestAnimationFrame(tick);
    })();
  }

  /** @param {number} steps */
  function stepBy(steps) {
    pause();
    goTo(slider.valueAsNumber + steps);
  }

  function recolour() {
    for (const each of mazes) if (each) each.colours = palette(viewer);
    refresh();
  }

  play.onclick = toggle;
  back.onclick = () => stepBy(-1);
  forward.onclick = () => stepBy(1);
  slider.oninput = () => stepBy(0);
  viewer.onkeydown = (event) => {
    const steps = { ArrowLeft: -1, ",": -1, ArrowRight: 1, ".": 1 }[event.key];
    const toggles = event.key === " " && !(event.target instanceof HTMLButtonElement);
    if (event.altKey || event.metaKey || event.ctrlKey || !(steps || toggles)) return;
    event.preventDefault();
    if (steps) stepBy(steps);
    else toggle();
  };
  // A change of theme, by the system or by the page, shows as a transition of the text's colour.
  viewer.style.transition = "color 1ms";
  viewer.ontransitionend = (event) => event.target === viewer && recolour();
  recolour();
  // Colours and sizes are unknown until the host is in the document and visible.
  const arrival = new ResizeObserver(() => {
    if (viewer.clientWidth === 0) return;
    arrival.disconnect();
    recolour();
    for (const tree of viewer.querySelectorAll(".tree")) {
      const root = tree.querySelector("rect")?.getBoundingClientRect().x ?? 0;
      tree.scrollLeft = root - tree.getBoundingClientRect().x - tree.clientWidth / 2;
    }
  });
  arrival.observe(viewer);
  return {
    steps: last,
    goTo: (step) => stepBy(step - slider.valueAsNumber),
    focus: () => viewer.focus({ preventScroll: true }),
    destroy() {
      pause();
      shell.remove();
    },
  };
}
