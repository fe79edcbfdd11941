import {html} from './dom.js';
import {exact, formatted} from './format.js';

/** @import {Figure} from './types.js' */

/** @param {Figure} figure */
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
      columns.map(({unit, values}) => {
        const text = formatted(values[row], unit);
        return html(
          'td',
          {class: text.length > 36 ? `${unit} long` : unit, title: unit === 'bytes' ? exact(values[row], unit) : ''},
          [text],
        );
      }),
    ),
  );
  return html('div', {class: 'scroll', tabindex: 0, role: 'group', 'aria-label': title}, [
    html('table', {}, [html('thead', {}, [head]), html('tbody', {}, rows)]),
  ]);
}
