// The viewer's style sheet. A page chooses the theme with `color-scheme`.

export const STYLE = `
  .viewer { --ink: light-dark(#1c2130, #e4e8f1); --faint: light-dark(#586178, #a0aac0);
    --paper: light-dark(#fff, #14171f); --panel: light-dark(#f1f4f9, #1d222e);
    --line: light-dark(#c5ccda, #3b4459); --wall: light-dark(#2b3245, #d5dbe8);
    --early: light-dark(#d8ebfb, #234570); --late: light-dark(#6aa5e4, #3274c4);
    --frontier: light-dark(#5fd39a, #1f8556); --repeat: light-dark(#eba3dc, #9c4392);
    --water: light-dark(#2aa1b3, #1d5c5a);
    --tray: light-dark(#2b3245, #0b0d12);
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
