// The words around the views: each run's figure, and the legend.

import { html } from "./dom.js";
/** @import { Run, View } from "./types.js" */

/** A run's views, which play one after another. @param {Run} run @param {View[]} views */
export function figureOf(run, views) {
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
export function legend(thing, isBrief) {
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
