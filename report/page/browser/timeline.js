// The calls of a trace, and below them the ranks of the one that is picked.

import {drawBars} from './bars.js';
import {button, html, shape} from './dom.js';
import {fillRows, framed, plotted} from './figure.js';
import {lastUpTo} from './search.js';
import {Stage} from './stage.js';
import {numbersOf} from './table_data.js';

/** @import {Column, Figure, Timeline} from './types.js' */

/** @param {Figure} figure @param {number} index @param {number} number Of the call in its trace. @returns {Figure[]} */
function callFigures(figure, index, number) {
  const timeline = /** @type {Timeline} */ (figure.timeline);
  const call = timeline.calls[index];
  const {perBin, ranks, sent, received} = timeline.ranks[call.ranks];
  const [arrivals, times] = [call.arrivals, call.times].map((ticks) =>
    ticks.map((tick) => (tick * timeline.tickNs) / 1e9),
  );
  const rates = times.map((time, i) => (time > 0 ? Math.round((sent[i] + received[i]) / time) : null));
  /** @type {Column[]} */
  const columns = [
    {name: 'rank', unit: 'id', role: 'label', values: ranks},
    {name: 'sent', unit: 'bytes', role: '', values: sent},
    {name: 'received', unit: 'bytes', role: '', values: received},
    {name: 'arrival', unit: 'seconds', role: '', values: arrivals},
    {name: 'time', unit: 'seconds', role: '', values: times},
    {name: 'bandwidth', unit: 'rate', role: '', values: rates},
  ].filter(({values}) => values.length > 0);
  const binned = perBin > 1 ? `Binned: a bar is the slowest of ${perBin} ranks.` : '';
  return [
    ['Bytes', 'Each rank’s own, those to itself included.', 'sent', 'received'],
    ['Arrival', 'How long after the first rank each came.', 'arrival'],
    ['Time', 'From entry to exit.', 'time'],
    ['Bandwidth', 'Bytes sent and received, over the time.', 'bandwidth'],
  ]
    .filter(([, , first]) => columns.some(({name}) => name === first))
    .map(([title, note, ...drawn]) => ({
      kind: 'bars',
      title: `${title} in call ${number}`,
      owner: figure.owner,
      note,
      omitted: binned,
      reach: [],
      highlights: [],
      columns: columns.map((column) => (drawn.includes(column.name) ? {...column, role: 'stack'} : column)),
    }));
}

/** @param {Figure} figure */
export function callTimeline(figure) {
  const numbers = numbersOf(figure, 'label');
  let picked = figure.highlights[0].row;
  const stage = new Stage(`${figure.title}; Enter picks one`, (width) => {
    const plot = drawBars(figure, width);
    const {x, y, width: step} = plot.boxOf(picked);
    plot.svg.append(shape('path', {d: `M${x + step / 2} ${y}l-5 -8h10z`, class: 'strong'}));
    return plot;
  });
  const details = html('div', {class: 'picked'});
  const field = html('input', {type: 'number', name: 'call', min: 0});
  /** @param {number} index */
  const pick = (index) => {
    picked = Math.max(0, Math.min(numbers.length - 1, index));
    field.value = String(numbers[picked]);
    details.replaceChildren(
      ...fillRows(callFigures(figure, picked, numbers[picked])).map((each) => plotted(each, drawBars)),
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
    const before = lastUpTo(numbers.length, (i) => numbers[i], Number(field.value));
    pick(before === picked && Number(field.value) > numbers[picked] ? before + 1 : before);
  });
  pick(picked);
  const controls = html('div', {class: 'controls'}, [
    html('label', {}, ['Call ', field]),
    html('span', {}, [
      button('←', () => pick(picked - 1), 'Previous call'),
      button('→', () => pick(picked + 1), 'Next call'),
    ]),
    'Pick a call to see its ranks.',
  ]);
  return html('div', {class: 'picked'}, [
    html('div', {class: 'picked pickable'}, [
      framed(figure, [controls, stage.element], {stage, visit: ({row}) => visit(row)}),
    ]),
    details,
  ]);
}
