import {legend, levelAxis, ticksWidth, uprightAxis} from './axes.js';
import {drawing, shape, textAt} from './dom.js';
import {fittingScale} from './scale.js';
import {nearest} from './search.js';
import {colourOf, describer, numbersOf, textsOf} from './table_data.js';

/** @import {Figure, Plot} from './types.js' */

/** A line and a band for each group. @param {Figure} figure @param {number} width @returns {Plot} */
export function drawCurves(figure, width) {
  const [xs, values, lows, highs] = ['label', 'value', 'low', 'high'].map((role) => numbersOf(figure, role));
  const groups = textsOf(figure, 'group');
  const names = [...new Set(groups)];
  const key = legend(
    names.filter(Boolean).map((label, i) => ({label, style: `fill:${colourOf(label, i)}`})),
    width,
  );
  const upright = fittingScale([...values, ...lows, ...highs], 'seconds', 5, 12);
  const area = {x: ticksWidth(upright), y: key.height + 8, width: width - ticksWidth(upright) - 8, height: 240};
  const level = fittingScale(xs, figure.columns[0].unit, Math.floor(area.width / 70), 3.9);
  /** @param {number} row */
  const x = (row) => area.x + area.width * level.at(xs[row]);
  /** @param {number} value */
  const y = (value) => area.y + area.height * (1 - upright.at(value));
  /** @param {number[]} rows @param {number[]} heights */
  const points = (rows, heights) =>
    rows.map((row) => `${x(row)},${y(Number.isNaN(heights[row]) ? values[row] : heights[row])}`).join(' ');

  const logs = [level.log && 'across', upright.log && 'upwards'].filter(Boolean).join(' and ');
  const caption = figure.columns[0].name + (logs ? ` (logarithmic ${logs})` : '');
  const nodes = [...key.nodes, ...uprightAxis(upright, area), ...levelAxis(level, area, width).labels];
  nodes.push(textAt(area.x + area.width / 2, area.y + area.height + 32, caption, 'middle'));
  names.forEach((name, i) => {
    const rows = [...groups.keys()].filter((row) => groups[row] === name && !Number.isNaN(values[row]));
    const colour = colourOf(name, i);
    nodes.push(
      shape('polygon', {
        points: `${points(rows, highs)} ${points([...rows].reverse(), lows)}`,
        style: `fill:${colour};opacity:.18`,
      }),
      shape('polyline', {points: points(rows, values), style: `fill:none;stroke:${colour};stroke-width:2`}),
      ...rows.map((row) => shape('circle', {cx: x(row), cy: y(values[row]), r: 3, style: `fill:${colour}`})),
    );
  });
  return {
    svg: drawing(width, area.y + area.height + 41, nodes),
    count: xs.length,
    markAt: (px, py) =>
      nearest(
        values.map((value, row) => Math.hypot(x(row) - px, y(value) - py)),
        40,
      ),
    boxOf: (row) => ({x: x(row) - 6, y: (y(values[row]) || area.y) - 6, width: 12, height: 12}),
    describe: describer(figure),
  };
}
