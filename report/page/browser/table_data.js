import {exact} from './format.js';

/** @import {Column, Figure} from './types.js' */

/** @param {Figure} figure @param {string} role */
export function columnWith(figure, role) {
  return figure.columns.find((column) => column.role === role);
}

/** NaN where a value is unknown, and all through if there is no such column. @param {Figure} figure
 * @param {Column | string} column Or its role. */
export function numbersOf(figure, column) {
  const values = (typeof column === 'string' ? columnWith(figure, column) : column)?.values;
  return figure.columns[0].values.map((_, row) => Number(values?.[row] ?? NaN));
}

/** @param {Figure} figure @param {string} role */
export function textsOf(figure, role) {
  const values = columnWith(figure, role)?.values;
  return figure.columns[0].values.map((_, row) => String(values?.[row] ?? ''));
}

/** The columns that are piled up, and each row's running sums from 0. @param {Figure} figure */
export function stacksOf(figure) {
  const columns = figure.columns.filter((column) => column.role === 'stack');
  const ends = figure.columns[0].values.map((_, row) => {
    let sum = 0;
    return [0, ...columns.map((column) => (sum += Number(column.values[row])))];
  });
  return {columns, ends};
}

/** @param {Figure} figure @returns {(row: number) => [string, string][]} */
export function describer(figure) {
  return (row) =>
    figure.columns
      .filter(({name, role, values}) => name !== '' && !role.endsWith('-kind') && (values[row] ?? '') !== '')
      .map(({name, unit, values}) => [name, exact(values[row], unit)]);
}

/** Waiting and receiving have the same colours everywhere. @param {string} name @param {number} index */
export function colourOf(name, index) {
  /** @type {Record<string, string>} */
  const own = {others: 'plain', wait: 'c1', arrival: 'c1', received: 'c2'};
  return `var(--${Object.keys(own).includes(name) ? own[name] : `c${index % 8}`})`;
}
