// What all figures share: a caption, saving, following the page's width, and a cursor with its values.

import {button, html, shape} from './dom.js';
import {saveCsv, savePng} from './save.js';

/** @import {Column, Figure, Plot} from './types.js' */

/** Holds a plot, and draws it again when its width changes. */
export class Stage {
  /** @param {string} title @param {(width: number) => Plot} draw */
  constructor(title, draw) {
    this.draw = draw;
    this.width = 0;
    this.mark = -1;
    /** @type {Plot | undefined} */
    this.plot = undefined;
    this.tip = html('div', {class: 'tip', 'aria-live': 'polite'});
    this.cursor = shape('rect', {class: 'cursor'});
    this.element = html(
      'div',
      {class: 'plot', tabindex: 0, role: 'group', 'aria-label': `${title}. The arrow keys read its values.`},
      [this.tip],
    );
    for (const type of /** @type {const} */ (['pointermove', 'pointerdown'])) {
      this.element.addEventListener(type, (event) => this.point(this.plot?.markAt(...this.placeOf(event)) ?? -1));
    }
    this.element.addEventListener('pointerleave', (event) => event.pointerType === 'mouse' && this.point(-1));
    this.element.addEventListener('blur', () => this.point(-1));
    this.element.addEventListener('keydown', (event) => this.press(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.element);
  }

  /** @param {MouseEvent} event @returns {[number, number]} */
  placeOf(event) {
    const {left, top} = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  fit() {
    if (this.element.clientWidth !== this.width) this.redraw();
  }

  redraw() {
    this.width = this.element.clientWidth;
    if (this.width === 0) return;
    this.plot?.svg.remove();
    this.plot = this.draw(this.width);
    this.element.prepend(this.plot.svg);
    this.point(-1);
  }

  /** @param {number} mark */
  point(mark) {
    this.mark = mark;
    this.cursor.remove();
    this.tip.replaceChildren();
    if (mark < 0 || !this.plot) return;
    const box = this.plot.boxOf(mark);
    for (const [name, value] of Object.entries(box)) this.cursor.setAttribute(name, String(value));
    this.plot.svg.append(this.cursor);
    for (const [name, text] of this.plot.describe(mark))
      this.tip.append(html('span', {}, [name]), html('b', {}, [text]));
    const {offsetWidth: width} = this.tip;
    const beside = [box.x + box.width + 10, box.x - width - 10].find((x) => x >= 0 && x + width <= this.width);
    this.tip.style.left = `${beside ?? Math.max(0, Math.min(box.x + box.width / 2 - width / 2, this.width - width))}px`;
    this.tip.style.top = `${beside === undefined ? box.y + box.height + 6 : box.y}px`;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.plot || event.altKey || event.ctrlKey || event.metaKey) return;
    const {count, rowStep = 1} = this.plot;
    /** @type {Record<string, number>} */
    const steps = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowStep, ArrowDown: rowStep};
    if (event.key === 'Escape') return this.point(-1);
    if (!(event.key in steps) && event.key !== 'Home' && event.key !== 'End') return;
    event.preventDefault();
    const next =
      event.key === 'End' ? count - 1 : event.key === 'Home' || this.mark < 0 ? 0 : this.mark + steps[event.key];
    if (next >= 0 && next < count) this.point(next);
  }
}

/**
 * @param {Figure} figure
 * @param {Node[]} content
 * @param {Stage} [stage] What is saved as an image.
 * @param {() => {title: string, columns: Column[]}} [shown] What is saved as numbers, if that changes.
 */
export function framed(figure, content, stage, shown = () => figure) {
  const tools = [
    button('CSV', () => saveCsv(shown().title, shown().columns), `Save the numbers of ${figure.title} as CSV`),
  ];
  if (stage)
    tools.unshift(
      button('PNG', () => stage.plot && savePng(shown().title, stage.plot.svg), `Save ${figure.title} as an image`),
    );
  const caption = html('figcaption', {}, [
    html('h4', {}, [figure.title]),
    html('span', {class: 'tools'}, tools),
    html('p', {class: 'soft'}, [figure.note]),
  ]);
  return html('figure', {class: figure.wide ? 'card wide' : 'card'}, [caption, ...content]);
}

/** @param {Figure} figure @param {(figure: Figure, width: number) => Plot} draw */
export function plotted(figure, draw) {
  const stage = new Stage(figure.title, (width) => draw(figure, width));
  return framed(figure, [stage.element], stage);
}

/** A figure alone in its row takes all of it. @param {Figure[]} figures */
export function fillRows(figures) {
  let open = false;
  figures.forEach((figure, i) => {
    if (!open && (figures[i + 1]?.wide ?? i + 1 === figures.length)) figure.wide = true;
    open = !open && !figure.wide;
  });
  return figures;
}
