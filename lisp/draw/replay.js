// The viewer of rlisp's replays. It needs no other file, and defines one global:
//
//   const viewer = rlispReplay.mount(element, json);   // json is from rlisp/draw:replay-json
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

(() => {
  "use strict";

  // A page chooses the theme with `color-scheme`.
  const STYLE = `
    .viewer { --ink: light-dark(#1c2130, #e4e8f1); --faint: light-dark(#586178, #a0aac0);
      --paper: light-dark(#fff, #14171f); --panel: light-dark(#f1f4f9, #1d222e);
      --line: light-dark(#c5ccda, #3b4459); --wall: light-dark(#2b3245, #4a5268);
      --early: light-dark(#d8ebfb, #1c3557); --late: light-dark(#6aa5e4, #3274c4);
      --frontier: light-dark(#5fd39a, #23935f); --repeat: light-dark(#eba3dc, #9c4392);
      --water: light-dark(#2aa1b3, #1d5c5a);
      --fence: light-dark(#2b3245, #b3bcd1);
      --path: #f59e0b; --accent: #2f6cb5; --warning: light-dark(#b42318, #ff9d92);
      font: 15px/1.4 system-ui, sans-serif; font-variant-numeric: tabular-nums;
      color: var(--ink); background: var(--paper); outline: none; min-width: 0; }
    header { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 6px 8px;
      align-items: center; padding: 10px 20px; background: var(--panel);
      border-bottom: 1px solid var(--line); }
    h1 { margin: 0 12px 0 0; font-size: 17px; overflow-wrap: anywhere; }
    button { min-width: 68px; padding: 5px 0; font: inherit; color: inherit; cursor: pointer;
      background: var(--paper); border: 1px solid var(--line); border-radius: 6px; }
    .play { color: #fff; background: var(--accent); border-color: var(--accent); }
    input { flex: 1 1 160px; accent-color: var(--accent); }
    .legend { flex-basis: 100%; display: flex; flex-wrap: wrap; gap: 2px 16px; }
    .legend, small, .details { font-size: 13px; color: var(--faint); }
    .legend i { display: inline-block; width: 12px; height: 12px; margin: 0 5px -1px 0;
      border-radius: 3px; }
    .figures { display: flex; flex-wrap: wrap; gap: 12px 28px; justify-content: center;
      padding: 14px 20px; }
    figure { margin: 0; min-width: min(100%, 300px); max-width: 100%; }
    .grids figure { width: min(100% / var(--across) - 28px,
      ((100vh - 110px) / var(--down) - 84px) * var(--shape)); }
    figcaption, .details { contain: inline-size; overflow-wrap: anywhere; }
    figcaption { margin-bottom: 6px; }
    small { display: block; }
    .note { color: var(--warning); }
    .details { margin-top: 5px; min-height: 2.8em; }
    .details b { color: var(--ink); margin-right: 10px; white-space: nowrap; }
    .views { display: flex; gap: 16px; align-items: start; }
    .grid { position: relative; flex: 1; cursor: crosshair; }
    :is(.grid, .tree):focus-visible { outline: 2px solid var(--late); outline-offset: 2px; }
    canvas { position: absolute; width: 100%; height: 100%; }
    svg { position: relative; display: block; width: 100%; }
    .grid svg { overflow: visible; }
    text { fill: var(--ink); text-anchor: middle; dominant-baseline: central; }
    path { fill: none; stroke-linecap: round; stroke-linejoin: round; }
    .tallies text { font-size: 0.28px; font-weight: bold; text-anchor: start; paint-order: stroke;
      stroke: var(--repeat); stroke-width: 0.08px; }
    .cursor { fill: none; stroke: var(--ink); stroke-width: 2.5;
      vector-effect: non-scaling-stroke; }
    .tree { flex: 1; overflow: auto; max-height: 72vh; border: 1px solid var(--line);
      border-radius: 8px; }
    .tree svg { margin: auto; font: 12px ui-monospace, monospace; cursor: default; }
    .tree path { stroke: var(--line); stroke-width: 1.5; }
    .tree rect { fill: var(--fill); stroke: var(--line); }
    .tree .solution :is(rect, path) { stroke: var(--path); stroke-width: 2.5; }
    .tree .chosen rect { stroke: var(--ink); stroke-width: 2.5; }
    .board { flex: none; width: min(140px, 25vw); }
    .board:only-child { width: min(60vh, 80vw); }
    .board g { transition: transform 0.15s; }
    .compact { --paper: var(--replay-paper, light-dark(#fff, #14171f));
      --accent: var(--replay-accent, #2f6cb5); font-size: 13px; }
    .compact h1 { display: none; }
    .compact header { gap: 4px 6px; padding: 6px 12px; }
    .compact button { min-width: 52px; padding: 3px 0; }
    .compact :is(.legend, small, .details) { font-size: 11.5px; line-height: 1.3; }
    .compact .legend { gap: 0 10px; }
    .compact .legend i { width: 10px; height: 10px; }
    .compact .figures { gap: 4px 14px; padding: 8px 12px 4px; }
    .compact .play { color: var(--replay-on-accent, #fff); font-weight: 600; }
    .compact figure { display: flex; flex-direction: column; width: 100%; min-width: 0; }
    .compact figcaption { flex: 1; margin-bottom: 4px; }
    .compact .details { margin-top: 2px; min-height: 2.7em; }
    .compact .details b { margin-right: 4px; }
    .compact .grids figure { width: calc((100% + 14px) / var(--across) - 14.1px); }
    .compact .grid { max-width: calc(max(150px, (100vh - 400px) / var(--down)) * var(--shape)); }
    .compact .tree { max-height: 40vh; }
    .compact .board { width: 96px; }
    @media (prefers-reduced-motion) { .board g { transition: none; } }`;

  /** @type {Record<string, [number, number] | undefined>} */
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const NEVER = 2 ** 31 - 1;
  const SHADES = 48;

  /** @typedef {Record<string, string | number>} Attributes */
  /**
   * @template {Element} E
   * @param {E} element @param {Attributes} attributes
   * @param {(string | Node)[]} children A string is always text, never markup.
   */
  function fill(element, attributes, children = []) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.append(...children);
    return element;
  }

  /** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes?: Attributes,
   *   ...children: (string | Node)[]) => HTMLElementTagNameMap[T]} */
  const html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);

  /** @type {(tag: string, attributes?: Attributes, ...children: (string | Node)[])
   *   => SVGElement} */
  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  const numerals = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
  /** @param {number | null} value */
  const number = (value) => (value === null || Number.isNaN(value) ? "?" : numerals.format(value));

  /** @param {Column} column @returns {Float64Array} With NaN for a gap. */
  function unpack(column) {
    if (Array.isArray(column)) return Float64Array.from(column, (value) => value ?? NaN);
    const values = new Float64Array(column.packed.length);
    let [count, last, bits, weight] = [0, 0, 0, 1];
    for (const character of column.packed) {
      const digit = DIGITS.indexOf(character);
      if (digit < 0) {
        values[count++] = NaN;
        continue;
      }
      bits += (digit % 32) * weight;
      weight *= 32;
      if (digit < 32) {
        last += bits % 2 ? (1 - bits) / 2 : bits / 2;
        values[count++] = last / column.scale;
        [bits, weight] = [0, 1];
      }
    }
    return values.slice(0, count);
  }

  /** @param {number} frontier @param {number} repeats */
  const counts = (frontier, repeats) => `${number(frontier)} on the frontier, ` +
    `${number(repeats)} repeat visit${repeats === 1 ? "" : "s"}`;

  /** @param {(number | null)[]} values g, h and f. */
  const costs = (...values) => values.map((it, i) => html("b", {}, `${"ghf"[i]} = ${number(it)} `));

  /** @param {number[]} steps The steps so far that entered something. */
  function history(steps) {
    if (steps.length === 0) return "on the frontier";
    if (steps.length === 1) return `entered at step ${number(steps[0])}`;
    const [first, last] = [steps[0], steps[steps.length - 1]].map(number);
    return `entered ${number(steps.length)} times, from step ${first} to step ${last}`;
  }

  /** The theme's colours as pixels, since a canvas knows no CSS. @param {HTMLElement} within */
  function palette(within) {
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
  function mazeOf(grid, isDog, chosen) {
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
  function landmarks(maze, walk) {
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
    const layer = svg("g", {}, line(walls.join(""), "var(--fence)", 0.1), trail,
      ...(maze.dots ?? []).map((dot) => marker(dot, [svg("circle", { r: 0.22, fill: "#dc2626" })])),
      marker(walk.goal, maze.isDog ? jar : badge("G", "#dc2626")),
      marker(maze.start, maze.isDog ? dog : badge("S", "#15803d")));
    return { layer, trail };
  }

  /** @param {Maze} maze @param {Walk} walk @param {() => void} onChoice @returns {View} */
  function gridView(maze, walk, onChoice) {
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

  /**
   * @param {HTMLElement} element
   * @param {(across: number, down: number, event: KeyboardEvent) => void} move
   */
  function onArrows(element, move) {
    element.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || event.altKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      move(...arrow, event);
    });
  }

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
  function treeView({ nodes, path, steps }, isBoard, onChoice) {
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

  /** @param {Board} board @returns {View} */
  function boardView({ tiles, blanks }) {
    const side = Math.sqrt(tiles.length);
    const pieces = tiles.map((tile) => tile === 0 ? null : svg("g", {},
      svg("rect", { x: 0.05, y: 0.05, width: 0.9, height: 0.9, rx: 0.1, fill: "var(--early)" }),
      svg("text", { x: 0.5, y: 0.5, "font-size": 0.48 }, `${tile}`)));
    const element = html("div", { class: "board" }, svg("svg", { viewBox: `0 0 ${side} ${side}` },
      svg("rect", { width: side, height: side, rx: 0.12, style: "fill: var(--wall)" }),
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

  /** A run's views, which play one after another. @param {Run} run @param {View[]} views */
  function figureOf(run, views) {
    const status = html("small", { class: "counts" });
    const details = html("div", { class: "details" });
    const omitted = views.length ? run.omitted : "It never called SUCCESSORS, so there is no tree.";
    const element = html("figure", {},
      html("figcaption", {}, html("b", {}, run.name), ` ${run.summary}`, status,
        html("small", { class: "note" }, run.note ?? ""), html("small", {}, omitted ?? "")),
      html("div", { class: "views" }, ...views.map((view) => view.element)), details);
    // Only the figure in use speaks, or a screen reader would read every one.
    element.addEventListener("focusin", () => details.setAttribute("aria-live", "polite"));
    element.addEventListener("focusout", () => details.removeAttribute("aria-live"));
    /** @param {number} step */
    function show(step) {
      status.textContent = views.map((view) => {
        const own = Math.min(step, view.length);
        step -= own;
        return view.show(own);
      }).join("; ");
      details.replaceChildren(...views.flatMap((view) => view.describe?.() ?? []));
    }
    return { element, show, length: views.reduce((sum, view) => sum + view.length, 0) };
  }

  /** @param {string} thing What can be chosen. @param {boolean} isBrief */
  function legend(thing, isBrief) {
    const entered =
      `linear-gradient(90deg, var(--early), var(--${thing === "cell" ? "late" : "early"}))`;
    const keys = [[entered, "entered"], ["var(--frontier)", "frontier"],
      ["var(--repeat)", "entered again"], ["var(--path)", "solution"]];
    return html("div", { class: "legend" },
      ...keys.map(([look, name]) =>
        html("span", {}, html("i", { style: `background: ${look}` }), name)),
      isBrief ? `Point at a ${thing} for its g, h and f.` :
      `For a ${thing}'s g, h and f, point at it, or Tab to the picture and use the arrows.`);
  }

  /**
   * Shows a replay, or several of one problem, in place of `host`'s contents, at the last step.
   * @param {HTMLElement} host @param {string | Replay | (string | Replay)[]} data
   * @param {{compact?: boolean}} options @returns {Viewer}
   */
  function mount(host, data, { compact = false } = {}) {
    /** @type {Replay[]} */
    const replays = [data].flat().map((it) => (typeof it === "string" ? JSON.parse(it) : it));
    const foreign = replays.find(({ version }) => version !== 1);
    if (foreign) throw new Error(`cannot show a replay of version ${foreign.version}`);
    const chosen = { cell: -1 };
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
      html("header", {}, html("h1", {}, replays[0].title), back, play, forward, slider, position,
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

  Object.assign(globalThis, { rlispReplay: { mount } });
})();
