import {lastUpTo} from './search.js';

/** @import {Column, Heat} from './types.js' */

/** A square part of a matrix. @typedef {{row: number, column: number, span: number}} View */

export class Matrix {
  /** @param {Heat} heat @param {boolean} ofNodes */
  constructor(heat, ofNodes) {
    this.heat = heat;
    this.ofNodes = ofNodes;
    this.count = heat.cells.length / 3;
    this.rows = new Int32Array(this.count);
    this.columns = new Int32Array(this.count);
    this.bytes = new Float64Array(this.count);
    for (let i = 0, row = 0; i < this.count; i++) {
      this.rows[i] = row += Number(heat.cells[3 * i]);
      this.columns[i] = row + Number(heat.cells[3 * i + 1]);
      this.bytes[i] = Number(heat.cells[3 * i + 2]);
    }
  }

  /** @param {number} position */
  hostAt(position) {
    const {hostStarts, hosts} = this.heat;
    return hosts[lastUpTo(hostStarts.length, (i) => hostStarts[i], position)] ?? '';
  }

  /** Its world rank, or its host's name. @param {number} position */
  nameAt(position) {
    const {runs} = this.heat;
    if (this.ofNodes || runs.length === 0)
      return this.ofNodes ? this.hostAt(position) || `#${position}` : `#${position}`;
    const [start, rank] = runs[lastUpTo(runs.length, (i) => runs[i][0], position)];
    return String(rank + position - start);
  }

  /** Of a world rank, or of a node by its number; negative if it has none. @param {number} number */
  positionOf(number) {
    const {runs, size} = this.heat;
    if (this.ofNodes || runs.length === 0) return number < size ? number : -1;
    const run = runs.find(([start, rank], i) => number >= rank && start + number - rank < (runs[i + 1]?.[0] ?? size));
    return run ? run[0] + number - run[1] : -1;
  }

  /**
   * Squares of `per` × `per` cells, each shown by its largest, so that a lone heavy one is never lost.
   * @param {View} view @param {number} most Squares on a side.
   */
  squares(view, most) {
    const {perBin, sent, received} = this.heat;
    const per = Math.ceil(view.span / most / perBin) * perBin;
    const [row, column] = [view.row - (view.row % perBin), view.column - (view.column % perBin)];
    const side = Math.ceil(view.span / per);
    const cells = new Int32Array(side * side).fill(-1);
    for (let i = 0; i < this.count; i++) {
      const [y, x] = [Math.floor((this.rows[i] - row) / per), Math.floor((this.columns[i] - column) / per)];
      if (x < 0 || y < 0 || x >= side || y >= side) continue;
      const known = cells[y * side + x];
      if (known < 0 || this.bytes[i] > this.bytes[known]) cells[y * side + x] = i;
    }
    /** @param {number[]} totals @param {number} first */
    const edge = (totals, first) =>
      Array.from({length: side}, (_, i) =>
        totals.slice((first + i * per) / perBin, (first + (i + 1) * per) / perBin).reduce((a, b) => Math.max(a, b), 0),
      );
    return {row, column, per, side, cells, sent: edge(sent, row), received: edge(received, column)};
  }

  /** The nearest non-empty cell after a place, row by row, or before it; past the end it starts over.
   * @param {number[] | undefined} place @param {number} direction 1 or -1 */
  nextCell(place, direction) {
    /** @param {number} row @param {number} column */
    const order = (row, column) => row * this.heat.size + column;
    const from = place ? order(place[0], place[1]) : -1;
    const last = lastUpTo(this.count, (i) => order(this.rows[i], this.columns[i]), direction > 0 ? from : from - 1);
    const cell = (last + Number(direction > 0) + this.count) % this.count;
    return [this.rows[cell], this.columns[cell]];
  }

  /** @returns {Column[]} */
  table() {
    /** @param {Int32Array} positions */
    const names = (positions) => Array.from(positions, (position) => this.nameAt(position));
    return [
      {name: 'src', unit: 'text', role: '', values: names(this.rows)},
      {name: 'dst', unit: 'text', role: '', values: names(this.columns)},
      {name: 'bytes', unit: 'bytes', role: '', values: this.heat.cells.filter((_, i) => i % 3 === 2)},
    ];
  }
}
