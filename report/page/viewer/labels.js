import {shape, shortened, textAt, widthOf} from './dom.js';

/**
 * Swatches and their names, in as many lines as they need.
 * @param {{label: string, style: string}[]} entries @param {number} width @param {number} [top]
 * @param {boolean} [upright] A line for each.
 */
export function legend(entries, width, top = 0, upright = false) {
  const nodes = [];
  let [x, y] = [0, top];
  for (const {label, style} of entries) {
    const text = shortened(label, width - 16);
    if (x > 0 && (upright || x + 15 + widthOf(text) > width)) [x, y] = [0, y + 18];
    nodes.push(
      shape('rect', {x, y: y + 3, width: 10, height: 10, rx: 2, class: 'tone', style}),
      textAt(x + 15, y + 8, text),
    );
    x += 29 + widthOf(text);
  }
  return {nodes, height: entries.length === 0 ? 0 : y - top + 22};
}

/** A fill for a light page and a dark one. @param {{light: string, dark: string}} colours */
export function toneStyle({light, dark}) {
  return `--light:${light};--dark:${dark};fill:var(--tone)`;
}

/** The step between labels: 1, 2 or 5 times a power of ten, and at least `rough`. @param {number} rough */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  return power * ([1, 2, 5].find((step) => step * power >= rough * 0.999) ?? 10);
}

/** Labels below an area, kept inside the drawing and apart. @param {{x: number, text: string}[]} labels
 * @param {number} y @param {number} width Of the drawing. */
export function labelsBelow(labels, y, width) {
  let free = -Infinity;
  return labels.flatMap(({x, text}) => {
    const half = widthOf(text) / 2;
    const middle = Math.max(half, Math.min(width - half, x));
    if (middle - half < free) return [];
    free = middle + half + 6;
    return [textAt(middle, y + 16, text, 'middle')];
  });
}
