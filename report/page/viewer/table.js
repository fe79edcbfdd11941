import {html, sentence} from './dom.js';
import {exact, formatted} from './format.js';

/** @import {Figure, Value} from './types.js' */

/** @param {Value} value */
function isLong(value) {
  return String(value).length > 36;
}

/** A phone stacks the cells of a table that has long texts. @param {Figure} figure */
export function drawTable({title, columns}) {
  const head = html(
    'tr',
    {},
    columns.map(({name, unit}) => html('th', {scope: 'col', class: unit}, [name])),
  );
  const rows = columns[0].values.map((_, row) =>
    html(
      'tr',
      {},
      columns.map(({name, unit, values}) => {
        const title = unit === 'bytes' ? exact(values[row], unit) : '';
        const kind = isLong(values[row]) ? `${unit} long` : unit;
        return html('td', {class: kind, title, 'data-name': name}, sentence(formatted(values[row], unit)));
      }),
    ),
  );
  const scroll = html('div', {class: 'scroll', tabindex: 0, role: 'group', 'aria-label': title}, [
    html('table', {class: columns.some(({values}) => values.some(isLong)) ? 'prose' : ''}, [
      html('thead', {}, [head]),
      html('tbody', {}, rows),
    ]),
  ]);
  const cue = html('p', {class: 'soft cue'}, ['More columns: scroll sideways →']);
  new ResizeObserver(() => (cue.hidden = scroll.scrollWidth <= scroll.clientWidth + 1)).observe(scroll);
  return html('div', {}, [cue, scroll]);
}
