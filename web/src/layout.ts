/** The theme, and the divider between the panes. */

import { byId } from "./dom";
import { changeSettings, readSettings } from "./storage";

export function connectTheme(): void {
  const menu = byId<HTMLSelectElement>("theme");
  menu.value = readSettings().theme;
  document.documentElement.dataset.theme = menu.value ||= "system";
  menu.addEventListener("change", () => {
    document.documentElement.dataset.theme = menu.value;
    changeSettings({ theme: menu.value });
  });
}

export function connectDivider(): void {
  const divider = byId("divider");
  const moveTo = (wanted: number): void => {
    const percent = Math.min(Math.max(wanted, Number(divider.ariaValueMin)), Number(divider.ariaValueMax));
    divider.ariaValueNow = percent.toFixed(1);
    byId("panes").style.setProperty("--split", `${percent}%`);
  };
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", (event) => {
    if (divider.hasPointerCapture(event.pointerId)) moveTo((100 * event.clientX) / innerWidth);
  });
  divider.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -5, ArrowRight: 5 }[event.key];
    if (step) moveTo(Number(divider.ariaValueNow) + step);
  });
}
