import {labelsBelow, legend, ticksWidth, uprightAxis} from './axes.js';
import {boxPath, drawing, shape, textAt} from './dom.js';
import {tickText} from './format.js';
import {linearScale, roundStep} from './scale.js';
import {colourOf, describer, stacksOf, textsOf} from './table_data.js';

/** @import {Figure, Plot} from './types.js' */

/** Upright bars, piled up or coloured by their group. @param {Figure} figure @param {number} width @returns {Plot} */
export function drawBars(figure, width) {
  const label = figure.columns[0];
  const count = label.values.length;
  const {columns, ends} = stacksOf(figure);
  const lengths = ends.map((row) => row[columns.length]);
  const groups = textsOf(figure, 'group');
  const grouped = groups.some(Boolean);
  const names = grouped
    ? [...new Set(groups)].sort((a, b) => a.localeCompare(b, 'en', {numeric: true}))
    : columns.map(({name}) => name);
  const key = legend(
    names.map((name, i) => ({label: name, style: `fill:${colourOf(name, i)}`})),
    width,
  );
  const scale = linearScale([0, ...figure.reach, ...lengths], columns[0]?.unit ?? 'count', 5);
  const area = {x: ticksWidth(scale), y: key.height + 8, width: width - ticksWidth(scale) - 2, height: 160};
  const step = area.width / count;
  const thickness = Math.min(step > 4 ? step * 0.8 : step, 72);

  const paths = names.map(() => '');
  ends.forEach((row, i) => {
    columns.forEach((_, part) => {
      const [low, high] = [scale.at(row[part]), scale.at(row[part + 1])];
      const height = high > low ? Math.max((high - low) * area.height, 0.7) : 0;
      const [x, y] = [area.x + (i + 0.5) * step, area.y + (1 - low) * area.height - height];
      // Thin bars of several colours would run into one another.
      const dotted = grouped && step < 3;
      paths[grouped ? names.indexOf(groups[i]) : part] += dotted
        ? boxPath(x - 1.5, y - 1.5, 3, 3)
        : boxPath(x - thickness / 2, y, thickness, height);
    });
  });
  const every = Math.max(1, roundStep(64 / step));
  const labels = label.values
    .map((value, i) => ({x: area.x + (i + 0.5) * step, text: tickText(Number(value), label.unit)}))
    .filter((_, i) => i % every === 0);
  const bottom = area.y + area.height;
  /** Bars may be thinner than the pointer. Then it takes the highest of those that it covers. @type {Plot['markAt']} */
  const markAt = (x, y, radius) => {
    if (x < area.x - radius) return -1;
    const own = Math.max(0, Math.min(count - 1, Math.floor((x - area.x) / step)));
    const covered = [...lengths.keys()].filter((i) => {
      const top = bottom - scale.at(lengths[i]) * area.height;
      const reaches = grouped && step < 3 ? Math.abs(y - top) <= radius : y >= top - radius;
      return step < radius && Math.abs(area.x + (i + 0.5) * step - x) <= radius && reaches;
    });
    return covered.reduce((best, i) => (lengths[i] > lengths[best] ? i : best), covered[0] ?? own);
  };
  return {
    svg: drawing(width, bottom + 41, [
      ...key.nodes,
      ...uprightAxis(scale, area),
      ...paths.map((d, i) => shape('path', {d, style: `fill:${colourOf(names[i], i)}`})),
      ...labelsBelow(labels, bottom, width),
      textAt(area.x + area.width / 2, bottom + 32, label.name, 'middle'),
    ]),
    count,
    markAt,
    boxOf: (i) => ({x: area.x + i * step, y: area.y, width: step, height: area.height}),
    describe: describer(figure),
  };
}
