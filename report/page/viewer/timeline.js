// The calls of a trace, and below them the ranks of the one that is picked.

import {chartOf, markedPlot} from './chart.js';
import {boxPath, button, drawing, html, shape, textAt} from './dom.js';
import {fillRows, framed, plotted} from './figure.js';
import {formatted} from './format.js';
import {labelsBelow, legend, roundStep, toneStyle} from './labels.js';
import {lastUpTo} from './search.js';
import {Stage} from './stage.js';

/** @import {CallView, Column, Figure, Timeline} from './types.js' */

/** No call is drawn before it is picked. Like a heat map's totals, its bars have no axis, and name the highest.
 * @param {Figure & CallView} figure @param {number} width */
function drawRanks(figure, width) {
  const ranks = figure.columns[0].values;
  const piled = figure.columns.filter(({role}) => role === 'stack');
  /** @param {number} row @param {number} count */
  const sum = (row, count) => piled.slice(0, count).reduce((all, {values}) => all + Number(values[row]), 0);
  const most = Math.max(...ranks.map((_, row) => sum(row, piled.length)));
  const key = legend(
    figure.parts.map((part) => ({label: part.name, style: toneStyle(part)})),
    width,
  );
  const [top, bottom, step] = [key.height + 18, key.height + 168, width / ranks.length];
  const half = Math.min(step > 4 ? step * 0.8 : step, 72) / 2;
  /** @param {number} row @param {number} count */
  const y = (row, count) => bottom - ((bottom - top) * sum(row, count)) / (most || 1);
  const middles = ranks.map((_, row) => (row + 0.5) * step);
  const bars = figure.parts.map((part, i) => {
    const boxes = middles.map((x, row) => boxPath(x - half, y(row, i + 1), 2 * half, y(row, i) - y(row, i + 1)));
    return shape('path', {d: boxes.join(''), class: 'tone', style: toneStyle(part)});
  });
  const labels = middles
    .map((x, row) => ({x, text: String(ranks[row])}))
    .filter((_, i) => i % roundStep(64 / step) === 0);
  const svg = drawing(width, bottom + 41, [
    ...key.nodes,
    textAt(0, top - 10, `up to ${formatted(most, piled[0].unit)}`),
    shape('path', {d: `M0 ${top}h${width}M0 ${bottom}h${width}`, class: 'rule'}),
    ...bars,
    ...labelsBelow(labels, bottom, width),
    textAt(width / 2, bottom + 32, 'rank', 'middle'),
  ]);
  return markedPlot(
    figure,
    svg,
    middles.map((x, row) => [x - half, y(row, piled.length), x + half, bottom]),
  );
}

/** @param {Figure} figure @param {number} index @param {number} number Of the call in its trace.
 * @returns {(Figure & CallView)[]} */
function callFigures(figure, index, number) {
  const timeline = /** @type {Timeline} */ (figure.timeline);
  const call = timeline.calls[index];
  const {perBin, ranks, sent, received, hosts} = timeline.ranks[call.ranks];
  const [arrivals, times] = [call.arrivals, call.times].map((ticks) =>
    ticks.map((tick) => (tick * timeline.tickNs) / 1e9),
  );
  const rates = times.map((time, i) => (time > 0 ? Math.round((sent[i] + received[i]) / time) : null));
  /** @type {Column[]} */
  const columns = [
    {name: 'rank', unit: 'id', role: 'label', values: ranks},
    {name: 'host', unit: 'text', role: '', values: hosts.map((host) => timeline.hosts[host])},
    {name: 'sent', unit: 'bytes', role: '', values: sent},
    {name: 'received', unit: 'bytes', role: '', values: received},
    {name: 'arrival', unit: 'seconds', role: '', values: arrivals},
    {name: 'time', unit: 'seconds', role: '', values: times},
    {name: 'bandwidth', unit: 'rate', role: '', values: rates},
  ].filter(({values}) => values.length > 0);
  return timeline.views
    .filter(({parts}) => columns.some(({name}) => name === parts[0].name))
    .map(({title, note, parts}) => ({
      kind: 'bars',
      title: `${title} in call ${number}`,
      owner: figure.owner,
      note,
      parts,
      omitted: perBin > 1 ? `Binned: a bar is the slowest of ${perBin} ranks.` : '',
      highlights:
        parts[0].name === 'arrival' && call.last ? [{text: call.last, row: call.lastRow, column: 0, map: 0}] : [],
      columns: columns.map((each) => (parts.some(({name}) => name === each.name) ? {...each, role: 'stack'} : each)),
    }));
}

/** @param {Figure} figure */
export function callTimeline(figure) {
  const numbers = figure.columns[0].values.map(Number);
  let picked = figure.highlights[0].row;
  const stage = new Stage(`${figure.title}; Enter picks one`, (width) => {
    const plot = chartOf(figure, width);
    const {x, y, width: step} = plot.boxOf(picked);
    plot.svg.append(shape('path', {d: `M${x + step / 2} ${y}l-5 -8h10z`, class: 'strong'}));
    return plot;
  });
  const details = html('div', {class: 'picked'});
  const field = html('input', {type: 'number', name: 'call', min: 0});
  const status = html('span', {role: 'status'});
  /** @param {number} index */
  const pick = (index) => {
    status.textContent = 'Pick a call to see its ranks.';
    picked = Math.max(0, Math.min(numbers.length - 1, index));
    field.value = String(numbers[picked]);
    details.replaceChildren(
      ...fillRows(callFigures(figure, picked, numbers[picked])).map((each) => plotted(each, drawRanks)),
    );
    stage.redraw();
  };
  /** @param {number} mark */
  const visit = (mark) => {
    if (mark < 0) return;
    pick(mark);
    stage.visit(mark);
  };
  stage.element.addEventListener('click', () => visit(stage.mark));
  stage.element.addEventListener('keydown', (event) => event.key === 'Enter' && visit(stage.mark));
  field.addEventListener('change', () => {
    const wanted = Number(field.value);
    const before = lastUpTo(numbers.length, (i) => numbers[i], wanted);
    pick(before === picked && wanted > numbers[picked] ? before + 1 : before);
    if (numbers[picked] !== wanted)
      status.textContent = `Call ${wanted} is not on this page. This is ${numbers[picked]}.`;
  });
  pick(picked);
  const controls = html('div', {class: 'controls'}, [
    html('label', {}, ['Call ', field]),
    html('span', {}, [
      button('←', () => pick(picked - 1), 'Previous call'),
      button('→', () => pick(picked + 1), 'Next call'),
    ]),
    status,
  ]);
  return html('div', {class: 'picked'}, [
    html('div', {class: 'picked pickable'}, [
      framed(figure, [controls, stage.element], {stage, visit: ({row}) => visit(row)}),
    ]),
    details,
  ]);
}
