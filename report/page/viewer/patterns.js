// The large heat map, with its thumbnails and controls.

import {button, chooser, html} from './dom.js';
import {framed} from './figure.js';
import {drawHeat, drawThumbnail} from './heat.js';
import {Matrix} from './heat_data.js';
import {Stage} from './stage.js';

/** @import {Figure, HeatMap} from './types.js' */

class Explorer {
  /** @param {HeatMap[]} maps */
  constructor(maps) {
    this.matrices = maps.map(({ranks, nodes}) => ({
      rank: new Matrix(ranks, false),
      node: nodes && new Matrix(nodes, true),
    }));
    this.chosen = 0;
    this.byNode = false;
    this.scale = 'log';
    this.view = {row: 0, column: 0, span: this.matrix().heat.size};
    this.area = {x: 0, y: 0, width: 1, height: 1};
    this.squares = this.matrix().squares(this.view, 1);
    /** The row and column where the reader put the cursor. It outlasts a zoom. @type {number[] | undefined} */
    this.held = undefined;
    this.binning = '';
    this.status = html('p', {class: 'soft', role: 'status'});
    this.stage = new Stage(
      'Heat map; plus and minus zoom, A shows all, shift with an arrow moves it, and N goes to the next message',
      (width) => this.draw(width),
    );
    this.thumbnails = maps.map(({name, detail}, i) => {
      const element = button('', () => this.choose(i, this.byNode), `${name}, ${detail}`);
      element.append(
        drawThumbnail(this.matrices[i].rank),
        html('span', {}, [html('b', {}, [name]), html('span', {class: 'soft'}, [detail])]),
      );
      return element;
    });
    this.stage.onPut = () => (this.held = this.pointed());
    this.stage.goTo = (rank) => {
      const row = this.matrix().positionOf(rank);
      if (row < 0) return false;
      const [sender, receiver] = this.matrix().count > 0 ? this.matrix().nextCell([row, -1], 1) : [-1];
      this.visit([row, sender === row ? receiver : row]);
      return true;
    };
    this.listen(this.stage.element);
  }

  matrix() {
    const {rank, node} = this.matrices[this.chosen];
    return (this.byNode && node) || rank;
  }

  /** @param {number} width */
  draw(width) {
    const {heat, ofNodes} = this.matrix();
    const plot = drawHeat(this.matrix(), this.view, heat.scales[this.scale], width);
    const unit = ofNodes ? 'nodes' : 'ranks';
    const finest =
      heat.perBin > 1
        ? `To keep the file small, it is no finer than ${heat.perBin} × ${heat.perBin}.`
        : 'Zoom in for each.';
    const {per} = (this.squares = plot.squares);
    this.binning = per > 1 ? `Binned: a square is the largest cell of ${per} × ${per} ${unit}.` : '';
    this.status.textContent = `${heat.title}. ${this.binning} ${per > 1 ? finest : ''}`.trim();
    this.area = plot.area;
    this.stage.element.classList.toggle('zoomed', this.view.span < heat.size);
    this.thumbnails.forEach((element, i) => element.setAttribute('aria-pressed', String(i === this.chosen)));
    return plot;
  }

  /** The cell that the cursor's square shows, if there is a cursor. */
  pointed() {
    const {row, column, per, side, cells} = this.squares;
    const {mark} = this.stage;
    if (mark < 0) return undefined;
    const {rows, columns} = this.matrix();
    if (cells[mark] >= 0) return [rows[cells[mark]], columns[cells[mark]]];
    return [row + Math.floor(mark / side) * per, column + (mark % side) * per];
  }

  /** The square of the held cell. If the view has left that, the cursor comes along at its edge. */
  heldMark() {
    const {row, column, per, side} = this.squares;
    if (!this.held) return -1;
    /** @param {number} position @param {number} first */
    const inside = (position, first) => Math.max(first, Math.min(first + per * side - 1, position));
    this.held = [inside(this.held[0], row), inside(this.held[1], column)];
    return Math.floor((this.held[0] - row) / per) * side + Math.floor((this.held[1] - column) / per);
  }

  /** Moves the view, and zooms in, no further than it takes to show that cell by itself. @param {number[]} cell */
  visit([row, column]) {
    const span = Math.min(this.view.span, Math.floor(this.area.width / 3) * this.matrix().heat.perBin);
    /** @param {number} position @param {number} first */
    const around = (position, first) => (position >= first && position < first + span ? first : position - span / 2);
    this.held = [row, column];
    this.show(around(row, this.view.row), around(column, this.view.column), span);
    this.stage.visit(this.heldMark());
  }

  /** The view stays, if the matrix is as large as the last. @param {number} chosen @param {boolean} byNode */
  choose(chosen, byNode) {
    const before = this.matrix().heat.size;
    [this.chosen, this.byNode] = [chosen, byNode];
    if (this.matrix().heat.size !== before) this.held = undefined;
    this.show(this.view.row, this.view.column, this.matrix().heat.size === before ? this.view.span : Infinity);
  }

  /** @param {number} row @param {number} column @param {number} wanted */
  show(row, column, wanted) {
    const {size} = this.matrix().heat;
    const span = Math.min(size, Math.round(wanted));
    /** @param {number} first */
    const inside = (first) => Math.max(0, Math.min(size - span, Math.round(first)));
    this.view = {row: inside(row), column: inside(column), span};
    this.stage.redraw();
    this.stage.point(this.heldMark());
  }

  /** About a point of the drawing, or else the cursor, or else the middle. @param {number} factor @param {number[]} [place] */
  zoom(factor, place) {
    const {x, y, width} = this.area;
    const mark = this.stage.mark >= 0 ? this.stage.mark : this.heldMark();
    if (this.stage.mark >= 0 && this.stage.mark !== this.heldMark()) this.held = this.pointed();
    const box = mark >= 0 && this.stage.plot ? this.stage.plot.boxOf(mark) : this.area;
    const [px, py] = place ?? [box.x + box.width / 2, box.y + box.height / 2];
    const {row, column, span} = this.view;
    const next = Math.max(4 * this.matrix().heat.perBin, span / factor);
    this.show(row + ((py - y) / width) * (span - next), column + ((px - x) / width) * (span - next), next);
  }

  /** @param {HTMLElement} element */
  listen(element) {
    element.addEventListener('dblclick', (event) => this.zoom(event.shiftKey ? 0.5 : 2, this.stage.placeOf(event)));
    element.addEventListener(
      'wheel',
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(event.deltaY < 0 ? 1.25 : 0.8, this.stage.placeOf(event));
      },
      {passive: false},
    );
    let grip = {x: 0, y: 0, ...this.view};
    element.addEventListener('pointerdown', (event) => {
      grip = {x: event.clientX, y: event.clientY, ...this.view};
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener('pointermove', (event) => {
      if (!element.hasPointerCapture(event.pointerId) || grip.span === this.matrix().heat.size) return;
      const perPixel = grip.span / this.area.width;
      this.show(
        grip.row - (event.clientY - grip.y) * perPixel,
        grip.column - (event.clientX - grip.x) * perPixel,
        grip.span,
      );
    });
    element.addEventListener('keydown', (event) => this.press(event));
  }

  /** @param {KeyboardEvent} event */
  press({key, shiftKey, ctrlKey, metaKey}) {
    if (ctrlKey || metaKey) return;
    /** @type {Record<string, number>} */
    const factors = {'+': 2, '=': 2, '-': 0.5, a: 1e-9};
    if (key in factors) this.zoom(factors[key]);
    const direction = {n: 1, p: -1}[key.toLowerCase()];
    if (direction && this.matrix().count > 0) this.visit(this.matrix().nextCell(this.held, direction));
    if (!shiftKey || !key.startsWith('Arrow')) return;
    const {row, column, span} = this.view;
    /** @param {string} more @param {string} less */
    const step = (more, less) => (Number(key === more) - Number(key === less)) * Math.ceil(span / 4);
    this.show(row + step('ArrowDown', 'ArrowUp'), column + step('ArrowRight', 'ArrowLeft'), span);
  }
}

/** @param {Figure} figure */
export function patternExplorer(figure) {
  const maps = figure.maps ?? [];
  const explorer = new Explorer(maps);
  const unit = chooser('By', ['rank', 'node'], (by) => explorer.choose(explorer.chosen, by === 'node'));
  const controls = html('div', {class: 'controls'}, [
    ...(maps[0].nodes ? [unit] : []),
    chooser('Scale', ['log', 'decades', 'linear'], (scale) => {
      explorer.scale = scale;
      explorer.stage.redraw();
    }),
    html('span', {}, [
      button('+', () => explorer.zoom(2), 'Zoom in'),
      button('−', () => explorer.zoom(0.5), 'Zoom out'),
      button('All', () => explorer.show(0, 0, Infinity), 'Show all'),
    ]),
    'Double-click to zoom, and drag to move. Type a rank, or N for the next message.',
  ]);
  const body = html('div', {class: maps.length > 1 ? 'explorer' : 'explorer single'}, [
    html('div', {class: 'thumbnails'}, explorer.thumbnails),
    html('div', {}, [controls, explorer.status, explorer.stage.element]),
  ]);
  return framed(figure, [body], {
    stage: explorer.stage,
    shown: () => {
      const {heat, ofNodes} = explorer.matrix();
      return {
        ...figure,
        title: heat.title + (ofNodes ? ', by node' : ''),
        note: `${maps[explorer.chosen].detail}. ${explorer.binning}`,
        omitted: heat.perBin > 1 ? `Binned: the page holds the largest of each ${heat.perBin} × ${heat.perBin}.` : '',
        highlights: ofNodes ? [] : figure.highlights.filter(({map}) => map === explorer.chosen),
        columns: explorer.matrix().table(),
      };
    },
    visit: ({map, row, column}) => {
      /** @type {HTMLSelectElement} */ (unit.lastChild).value = 'rank';
      explorer.choose(map, false);
      explorer.visit([row, column]);
    },
  });
}
