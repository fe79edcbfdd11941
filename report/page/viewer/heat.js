import {boxPath, drawing, shape, shortened, textAt, widthOf} from './dom.js';
import {exact, formatted} from './format.js';
import {labelsBelow, legend, roundStep, toneStyle} from './labels.js';
import {lastUpTo} from './search.js';

/** @import {Matrix, View} from './heat_data.js' */
/** @import {Box, HeatScale, Plot} from './types.js' */
/** @typedef {ReturnType<Matrix['squares']>} Squares */

/** A path for each class, in which neighbours of a row are one box. @param {Matrix} matrix @param {Squares} squares
 * @param {HeatScale} scale @param {Box} area */
function drawSquares(matrix, {side, cells}, {edges, classes}, area) {
  const size = area.width / side;
  const paths = classes.map(() => '');
  /** @param {number} cell */
  const classOf = (cell) => (cell < 0 ? -1 : lastUpTo(edges.length, (i) => edges[i] + 1, matrix.bytes[cell]) + 1);
  for (let y = 0; y < side; y++) {
    for (let x = 0, start = 0; x < side; x++) {
      const own = classOf(cells[y * side + x]);
      if (x + 1 < side && classOf(cells[y * side + x + 1]) === own) continue;
      if (own >= 0) paths[own] += boxPath(area.x + start * size, area.y + y * size, (x + 1 - start) * size, size);
      start = x + 1;
    }
  }
  return [
    shape('rect', {...area, style: 'fill:var(--faint)'}),
    ...paths.map((d, i) =>
      shape('path', {d, class: 'tone', style: toneStyle(classes[i]), 'shape-rendering': 'crispEdges'}),
    ),
  ];
}

/** @param {Matrix} matrix */
export function drawThumbnail(matrix) {
  const squares = matrix.squares({row: 0, column: 0, span: matrix.heat.size}, 36);
  return drawing(72, 72, drawSquares(matrix, squares, matrix.heat.scales.log, {x: 0, y: 0, width: 72, height: 72}));
}

/** Left out where they would be too close to tell apart. @param {Matrix} matrix @param {Squares} squares @param {Box} area */
function drawNodeEdges({heat, ofNodes}, {row, column, per, side}, area) {
  /** @param {number} first */
  const inView = (first) =>
    heat.hostStarts.map((start) => (start - first) / (per * side)).filter((at) => at > 0 && at < 1);
  const [across, down] = [inView(row), inView(column)];
  const d = [
    ...across.map((at) => `M${area.x} ${area.y + at * area.height}h${area.width}`),
    ...down.map((at) => `M${area.x + at * area.width} ${area.y}v${area.height}`),
  ];
  return ofNodes || d.length === 0 || d.length > area.width / 6
    ? []
    : [shape('path', {d: d.join(''), class: 'node-edges', style: 'stroke:var(--soft);opacity:.45'})];
}

/** Each row's total to its right, and each column's above it, on one scale. @param {Squares} squares
 * @param {Box} area @param {number} depth */
function drawTotals({side, sent, received}, area, depth) {
  const most = Math.max(...sent, ...received, 1);
  const size = area.width / side;
  const gap = size > 6 ? size / 10 : 0;
  const d = [
    ...sent.map((bytes, i) =>
      boxPath(area.x + area.width + 4, area.y + i * size + gap, (depth * bytes) / most, size - 2 * gap),
    ),
    ...received.map((bytes, i) =>
      boxPath(area.x + i * size + gap, area.y - 4, size - 2 * gap, (-depth * bytes) / most),
    ),
  ];
  const turned = {transform: `rotate(90 ${area.x + area.width + depth + 14} ${area.y})`};
  return [
    shape('path', {d: d.join(''), style: 'fill:var(--plain)', 'shape-rendering': 'crispEdges'}),
    textAt(area.x, area.y - depth - 14, `received, up to ${formatted(Math.max(...received), 'bytes')}`),
    textAt(
      area.x + area.width + depth + 14,
      area.y,
      `sent, up to ${formatted(Math.max(...sent), 'bytes')}`,
      'start',
      turned,
    ),
  ];
}

/** The round positions in view, and how far along each is. @param {Matrix} matrix @param {Squares} squares
 * @param {number} first @param {number} count */
function heatTicks(matrix, {per, side}, first, count) {
  const step = roundStep((per * side) / count);
  const ticks = [];
  for (let at = Math.ceil(first / step) * step; at < Math.min(first + per * side, matrix.heat.size); at += step) {
    ticks.push({part: (at - first + 0.5) / (per * side), text: shortened(matrix.nameAt(at), 90)});
  }
  return ticks;
}

/** @param {Matrix} matrix @param {Squares} squares @returns {Plot['describe']} */
function squareDescriber(matrix, {row, column, per, side, cells, sent, received}) {
  /** @param {number} first @param {number} count */
  const who = (first, count) => {
    const last = Math.min(first + count, matrix.heat.size) - 1;
    if (last > first) return `${matrix.nameAt(first)} to ${matrix.nameAt(last)}`;
    return matrix.nameAt(first) + (matrix.ofNodes || !matrix.hostAt(first) ? '' : ` on ${matrix.hostAt(first)}`);
  };
  return (mark) => {
    const [y, x, cell] = [Math.floor(mark / side), mark % side, cells[mark]];
    /** @type {[string, string][]} */
    const lines = [
      ['sender', cell < 0 ? who(row + y * per, per) : who(matrix.rows[cell], 1)],
      ['receiver', cell < 0 ? who(column + x * per, per) : who(matrix.columns[cell], 1)],
      ['bytes', exact(cell < 0 ? 0 : matrix.heat.cells[3 * cell + 2], 'bytes')],
    ];
    if (per > 1) return cell < 0 ? lines : [...lines, ['largest of', `${per} × ${per} cells`]];
    return [...lines, ['sender sends', exact(sent[y], 'bytes')], ['receiver gets', exact(received[x], 'bytes')]];
  };
}

/** @param {Matrix} matrix @param {View} view @param {HeatScale} scale @param {number} width
 * @returns {Plot & {area: Box, squares: Squares}} */
export function drawHeat(matrix, view, scale, width) {
  const depth = width < 500 ? 24 : 48;
  const left = 24 + Math.min(90, Math.max(widthOf(matrix.nameAt(matrix.heat.size - 1)), widthOf(matrix.nameAt(0))) + 4);
  const beside = width > 760;
  const keyWidth = Math.max(130, ...scale.classes.map(({label}) => widthOf(label) + 24));
  const length = Math.floor(Math.min(width - left - depth - 24 - (beside ? keyWidth + 20 : 0), 620));
  const area = {x: left, y: depth + 24, width: length, height: length};
  const squares = matrix.squares(view, Math.floor(length / 3));
  const size = length / squares.side;
  const bottom = area.y + length;
  const entries = scale.classes.map((colours) => ({
    label: colours.label.replace(' - ', ' – '),
    style: toneStyle(colours),
  }));
  const nodeEdges = drawNodeEdges(matrix, squares, area);
  if (nodeEdges.length > 0) entries.push({label: 'lines divide nodes', style: 'fill:none'});
  entries.unshift({label: 'nothing', style: 'fill:var(--faint);stroke:var(--line)'});
  const key = beside ? legend(entries, keyWidth, area.y, true) : legend(entries, width, bottom + 44);
  const unit = matrix.ofNodes ? 'node' : 'rank';
  const columnTicks = heatTicks(matrix, squares, squares.column, length / (matrix.ofNodes ? 80 : 56));
  return {
    svg: drawing(width, bottom + 42 + (beside ? 0 : key.height), [
      ...drawSquares(matrix, squares, scale, area),
      ...nodeEdges,
      ...drawTotals(squares, area, depth),
      ...heatTicks(matrix, squares, squares.row, length / 50).map(({part, text}) =>
        textAt(left - 6, area.y + part * length, text, 'end'),
      ),
      ...labelsBelow(
        columnTicks.map(({part, text}) => ({x: left + part * length, text})),
        bottom,
        width,
      ),
      textAt(7, area.y + length / 2, `sending ${unit}`, 'middle', {transform: `rotate(-90 7 ${area.y + length / 2})`}),
      textAt(left + length / 2, bottom + 32, `receiving ${unit}`, 'middle'),
      shape('g', {transform: `translate(${beside ? left + length + depth + 40 : 0} 0)`}, key.nodes),
    ]),
    area,
    squares,
    count: squares.side ** 2,
    rowStep: squares.side,
    markAt: (px, py) => {
      const [x, y] = [Math.floor((px - area.x) / size), Math.floor((py - area.y) / size)];
      return Math.min(x, y) < 0 || Math.max(x, y) >= squares.side ? -1 : y * squares.side + x;
    },
    boxOf: (mark) => ({
      x: area.x + (mark % squares.side) * size,
      y: area.y + Math.floor(mark / squares.side) * size,
      width: size,
      height: size,
    }),
    describe: squareDescriber(matrix, squares),
  };
}
