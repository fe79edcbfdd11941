import {shape, shortened, textAt, widthOf} from './dom.js';

/** @import {Scale} from './scale.js' */
/** @import {Box} from './types.js' */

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

/** A legend's entry in the two colours of a heat class. @param {{light: string, dark: string}} colours */
export function toneStyle({light, dark}, property = 'fill') {
  return `--light:${light};--dark:${dark};${property}:var(--tone)`;
}

/** The room that the ticks of an upright axis take. @param {Scale} scale */
export function ticksWidth(scale) {
  return Math.ceil(Math.max(...scale.ticks.map(({text}) => widthOf(text)), 0)) + 8;
}

/** @param {Scale} scale @param {Box} area */
export function uprightAxis(scale, {x, y, width, height}) {
  return scale.ticks.flatMap(({value, text}) => {
    const at = y + height * (1 - scale.at(value));
    return [shape('line', {x1: x, x2: x + width, y1: at, y2: at, class: 'rule'}), textAt(x - 6, at, text, 'end')];
  });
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

/** @param {Scale} scale @param {Box} area @param {number} width Of the drawing. */
export function levelAxis(scale, area, width) {
  const labels = scale.ticks.map(({value, text}) => ({x: area.x + area.width * scale.at(value), text}));
  const rules = labels.map(({x}) => shape('line', {x1: x, x2: x, y1: area.y, y2: area.y + area.height, class: 'rule'}));
  return {rules, labels: labelsBelow(labels, area.y + area.height, width)};
}
