// Making elements, and steering them with the arrow keys.

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @typedef {Record<string, string | number>} Attributes */
/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes
 * @param {(string | Node)[]} children A string is always text, never markup.
 */
export function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes?: Attributes,
 *   ...children: (string | Node)[]) => HTMLElementTagNameMap[T]} */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (string | Node)[])
 *   => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {HTMLElement} element
 * @param {(across: number, down: number, event: KeyboardEvent) => void} move
 */
export function onArrows(element, move) {
  element.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    move(...arrow, event);
  });
}
