// Figures with a named row for each thing: bars, dots and boxes, with their intervals.

import {legend, levelAxis} from './axes.js';
import {boxPath, drawing, shape, shortened, textAt, widthOf} from './dom.js';
import {formatted} from './format.js';
import {fittingScale, linearScale} from './scale.js';
import {colourOf, columnWith, describer, numbersOf, stacksOf, textsOf} from './table_data.js';

/** @import {Figure, Plot} from './types.js' */
/** @typedef {(row: number, y: number, axis: RowAxis) => SVGElement[]} RowPainter */

/** @type {Record<string, string>} */
const verdictColours = {
  faster: 'var(--good)',
  saves: 'var(--good)',
  slower: 'var(--bad)',
  costs: 'var(--bad)',
  same: 'var(--c0)',
  '': 'var(--c0)',
};

/** @typedef {{x: (value: number) => number, beyond: (value: number) => boolean}} RowAxis */

/**
 * An end that lies past the axis, or is unknown, is an arrow.
 * @param {number} low @param {number} high @param {number} y @param {RowAxis} axis
 */
function whisker(low, high, y, {x, beyond}) {
  if ((Number.isNaN(low) && Number.isNaN(high)) || low >= high) return [];
  const ends = [Number.isNaN(low) ? -Infinity : low, Number.isNaN(high) ? Infinity : high];
  const caps = ends.map((end, i) => {
    const back = beyond(end) ? (x(end) > x(-Infinity) ? -6 : 6) : 0;
    return `${i > 0 ? `H${x(end)}` : ''}M${x(end) + back} ${y - 4}l${-back} 4l${back} 4M${x(end)} ${y}`;
  });
  return [shape('path', {d: caps.join(''), class: ends.some(beyond) ? 'whisker open' : 'whisker'})];
}

/** @param {Figure} figure @returns {RowPainter} */
function painterOf(figure) {
  const [value, low, high, least, q1, q3, most] = ['value', 'low', 'high', 'least', 'q1', 'q3', 'most'].map((role) =>
    numbersOf(figure, role),
  );
  const fills = textsOf(figure, 'verdict').map((verdict) => `fill:${verdictColours[verdict] ?? 'var(--plain)'}`);
  const {columns, ends} = stacksOf(figure);
  /** @type {(from: number, to: number, y: number, style: string) => SVGElement} */
  const bar = (from, to, y, style) =>
    shape('path', {d: boxPath(Math.min(from, to), y - 7, Math.abs(to - from), 14), style});
  return (row, y, axis) => {
    const {x} = axis;
    if (columns.length > 0)
      return columns.map(({name}, i) => bar(x(ends[row][i]), x(ends[row][i + 1]), y, `fill:${colourOf(name, i)}`));
    if (Number.isNaN(value[row])) return [];
    if (figure.kind === 'boxes') {
      return [
        ...whisker(least[row], most[row], y, axis),
        bar(x(q1[row]), x(q3[row]), y, fills[row]),
        bar(x(value[row]) - 1, x(value[row]) + 1, y, 'fill:var(--ink)'),
      ];
    }
    const interval = whisker(low[row], high[row], y, axis);
    if (figure.kind === 'dots')
      return [...interval, shape('circle', {cx: x(value[row]), cy: y, r: 5, style: fills[row]})];
    return [bar(x(0), x(value[row]), y, fills[row]), ...interval];
  };
}

/** @param {Figure} figure @param {string} unit @param {number} ticks */
function rowScale({kind, reach}, unit, ticks) {
  if (kind === 'rows') return linearScale([0, ...reach], unit, ticks);
  return fittingScale(reach, unit, ticks, kind === 'boxes' ? 12 : 8);
}

/** @param {Figure} figure @param {number} width @returns {Plot} */
export function drawRows(figure, width) {
  const labels = textsOf(figure, 'label');
  const {columns, ends} = stacksOf(figure);
  const unit = (columns[0] ?? columnWith(figure, 'value'))?.unit ?? 'number';
  const values = columns.length > 0 ? ends.map((row) => row[columns.length]) : numbersOf(figure, 'value');
  const verdicts = textsOf(figure, 'verdict');
  const notes = values.map((value, row) =>
    `${formatted(Number.isNaN(value) ? null : value, unit)} ${verdicts[row]}`.trim(),
  );
  const key = legend(
    columns.map(({name}, i) => ({label: name, style: `fill:${colourOf(name, i)}`})),
    width,
  );

  // On a phone, a row's name and value go above it.
  const narrow = width < 440;
  const left = narrow ? 2 : Math.min(width * 0.38, Math.max(...labels.map(widthOf)) + 14);
  const right = narrow ? 12 : Math.max(...notes.map(widthOf)) + 16;
  const step = narrow ? 40 : labels.length < 7 ? 36 : 26;
  const area = {x: left, y: key.height, width: width - left - right, height: step * labels.length};
  const scale = rowScale(figure, unit, Math.floor(area.width / 80));
  /** @param {number} value */
  const x = (value) => area.x + area.width * Math.max(0, Math.min(1, scale.at(value)));
  /** @param {number} value */
  const beyond = (value) => Math.abs(scale.at(value) - 0.5) > 0.500001;
  const axis = levelAxis(scale, area, width);
  const nodes = [...key.nodes, ...axis.labels, ...(narrow ? [] : axis.rules)];
  if (figure.threshold !== undefined) {
    const [from, to] = [x(1 - figure.threshold), x(1 + figure.threshold)];
    nodes.push(
      shape('path', {d: boxPath(from, area.y, to - from, area.height), style: 'fill:var(--plain);opacity:.18'}),
    );
    nodes.push(shape('path', {d: `M${x(1)} ${area.y}v${area.height}`, style: 'stroke:var(--plain)'}));
  }
  const paint = painterOf(figure);
  labels.forEach((label, row) => {
    const y = area.y + (row + (narrow ? 0.72 : 0.5)) * step;
    const textY = narrow ? y - 17 : y;
    const text = shortened(label, narrow ? width - widthOf(notes[row]) - 12 : left - 13);
    nodes.push(
      textAt(0, textY, text, 'start', {class: 'strong'}),
      textAt(width, textY, notes[row], 'end', {class: 'strong'}),
      ...paint(row, y, {x, beyond}),
    );
  });
  const open = nodes.some((node) => node.classList.contains('open'));
  const captions = [
    ...(scale.log ? ['logarithmic scale'] : []),
    ...(open ? ['An arrow: it goes on past the axis.'] : []),
  ];
  const bottom = area.y + area.height;
  nodes.push(...captions.map((text, i) => textAt(area.x + area.width / 2, bottom + 32 + 16 * i, text, 'middle')));
  return {
    svg: drawing(width, bottom + 25 + 16 * captions.length, nodes),
    count: labels.length,
    markAt: (_, y) => (y < area.y + area.height ? Math.floor((y - area.y) / step) : -1),
    boxOf: (row) => ({x: area.x - 1, y: area.y + row * step + 1, width: area.width + 2, height: step - 2}),
    describe: describer(figure),
  };
}
