// A chart comes drawn, by report/page/charts. This finds its marks for the pointer, and their values.

import {exact} from './format.js';

/** @import {Box, Drawing, Figure, Plot} from './types.js' */

/** How far a drawing may be stretched or shrunk, text and all. */
const mostStretch = 1.25;

/** @param {number} at @param {number} from @param {number} to */
function gapTo(at, from, to) {
  return Math.max(from - at, at - to, 0);
}

/** @param {number} x @param {number} y @param {number[]} line */
function distanceTo(x, y, [x1, y1, x2, y2]) {
  const [across, down] = [x2 - x1, y2 - y1];
  const part = Math.max(0, Math.min(1, ((x - x1) * across + (y - y1) * down) / (across ** 2 + down ** 2) || 0));
  return Math.hypot(x1 + part * across - x, y1 + part * down - y);
}

/** @param {Figure} figure @param {SVGSVGElement} svg @param {number[][]} marks Two corners each. @returns {Plot} */
export function markedPlot({kind, columns}, svg, marks) {
  const ofLines = kind === 'curves' || kind === 'fabric';
  const upright = kind === 'bars' || kind === 'timeline';
  /** Bars may be thinner than the pointer. Then it takes the highest of those whose tops it covers. @type {Plot['markAt']} */
  const markAt = (x, y, radius) => {
    const scores = marks.map((mark) => {
      if (ofLines) return distanceTo(x, y, mark);
      const [across, down] = [gapTo(x, mark[0], mark[2]), gapTo(y, mark[1], mark[3])];
      // Of periods that lie on one another, the shorter is meant.
      if (kind === 'lanes') return Math.hypot(across, down) + (mark[2] - mark[0]) / 1e6;
      if (!upright) return down;
      const covered = mark[2] - mark[0] < radius && Math.max(across, Math.abs(y - mark[1])) <= radius;
      return covered ? -1 / (1 + mark[1]) : across;
    });
    return scores.reduce((best, score, i) => (score < (scores[best] ?? 40) ? i : best), -1);
  };
  /** @param {number} row @returns {Box} */
  const boxOf = (row) => {
    const [x1, y1, x2, y2] = marks[row];
    return ofLines
      ? {x: (x1 + x2) / 2 - 6, y: (y1 + y2) / 2 - 6, width: 12, height: 12}
      : {x: x1 - 1, y: y1 - 1, width: x2 - x1 + 2, height: y2 - y1 + 2};
  };
  /** @type {Plot['describe']} */
  const describe = (row) =>
    columns
      .filter(({name, role, values}) => name !== '' && !role.endsWith('-kind') && (values[row] ?? '') !== '')
      .map(({name, unit, values}) => [name, exact(values[row], unit)]);
  const markOf =
    columns[0].unit === 'id'
      ? (/** @type {number} */ label) => columns[0].values.findIndex((each) => Number(each) >= label)
      : undefined;
  return {svg, count: marks.length, markAt, boxOf, describe, markOf};
}

/** The widest of its drawings that fits. @param {Figure} figure @param {number} room */
export function chartOf(figure, room) {
  const drawings = /** @type {Drawing[]} */ (figure.drawings);
  const {width, svg, marks} = drawings.filter((each) => each.width <= room * mostStretch).pop() ?? drawings[0];
  const parsed = new DOMParser().parseFromString(svg, 'image/svg+xml');
  const element = /** @type {SVGSVGElement} */ (parsed.querySelector('svg'));
  element.style.maxWidth = `${width * mostStretch}px`;
  return markedPlot(
    figure,
    element,
    figure.columns[0].values.map((_, row) => marks.slice(4 * row, 4 * row + 4)),
  );
}

/** A style sheet. Paper is always light. @param {Record<string, string>} colours The dark one of each light one. */
export function darkStyle(colours) {
  const rules = Object.entries(colours).flatMap(([light, dark]) =>
    ['fill', 'stroke'].map((name) => `[data-theme="dark"] [${name}="${light}"] {${name}: ${dark}}`),
  );
  return `@media screen {${rules.join('\n')}}`;
}
