// What all plots share: following the page's width, and a cursor with its values.

import {html, shape} from './dom.js';

/** @import {Plot} from './types.js' */

/** @type {WeakMap<Element, Stage>} */
const stages = new WeakMap();
let onPaper = false;
/** After such a pause, a digit begins another number. */
const typingPauseMs = 1000;

/** Holds a plot, and draws it again when its width changes. */
export class Stage {
  /** @param {string} title @param {(width: number) => Plot} draw */
  constructor(title, draw) {
    this.draw = draw;
    this.width = 0;
    this.mark = -1;
    /** Called when the reader puts the cursor somewhere, by a press or by a key. */
    this.onPut = () => {};
    /** @type {Plot | undefined} */
    this.plot = undefined;
    this.tip = html('div', {class: 'tip', 'aria-live': 'polite'});
    this.typed = '';
    this.typedAt = 0;
    /** Takes the reader to a number that was typed. False if it lies past the last. @param {number} number */
    this.goTo = (number) => {
      const mark = this.plot?.markOf?.(number) ?? -1;
      if (mark >= 0) this.visit(mark);
      return mark >= 0;
    };
    // One of its two outlines shows on any colour.
    this.cursor = shape('g', {class: 'cursor'}, [shape('rect', {class: 'halo'}), shape('rect')]);
    this.element = html(
      'div',
      {class: 'plot', tabindex: 0, role: 'group', 'aria-label': `${title}. The arrow keys read its values.`},
      [this.tip],
    );
    /** @param {PointerEvent} event */
    const follow = (event) =>
      this.point(this.plot?.markAt(...this.placeOf(event), event.pointerType === 'touch' ? 14 : 4) ?? -1);
    this.element.addEventListener('pointermove', follow);
    this.element.addEventListener('pointerdown', (event) => {
      follow(event);
      this.onPut();
    });
    this.element.addEventListener('pointerleave', (event) => event.pointerType === 'mouse' && this.point(-1));
    this.element.addEventListener('blur', () => {
      this.typed = '';
      this.point(-1);
    });
    this.element.addEventListener('keydown', (event) => this.press(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.element);
    stages.set(this.element, this);
  }

  /** In the drawing's own units. @param {MouseEvent} event @returns {[number, number]} */
  placeOf(event) {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.plot?.svg.getScreenCTM()?.inverse());
    return [x, y];
  }

  room() {
    if (!onPaper) return this.element.clientWidth;
    return this.element.closest('.explorer') ? 780 : this.element.closest('.wide') ? 900 : 450;
  }

  fit() {
    if (this.room() !== this.width) this.redraw();
  }

  /** Takes the reader there. @param {number} mark */
  visit(mark) {
    this.element.focus({preventScroll: true});
    this.point(mark);
    this.cursor.scrollIntoView({block: 'nearest'});
    this.point(mark);
  }

  redraw() {
    this.width = this.room();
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
    for (const [name, value] of Object.entries(this.plot.boxOf(mark)))
      for (const outline of this.cursor.children) outline.setAttribute(name, String(value));
    this.plot.svg.append(this.cursor);
    const [box, frame] = [this.cursor.getBoundingClientRect(), this.element.getBoundingClientRect()];
    box.x -= frame.x;
    box.y -= frame.y;
    for (const [name, text] of this.plot.describe(mark))
      this.tip.append(html('span', {}, [name]), html('b', {}, [text]));
    const {offsetWidth: width, offsetHeight: height} = this.tip;
    const beside = [box.x + box.width + 10, box.x - width - 10].find((x) => x >= 0 && x + width <= this.width);
    this.tip.style.left = `${beside ?? Math.max(0, Math.min(box.x + box.width / 2 - width / 2, this.width - width))}px`;
    const lowest = innerHeight - frame.y - height - 4;
    const below = box.y + box.height + 6;
    const top = beside !== undefined ? box.y : below <= lowest ? below : box.y - height - 6;
    this.tip.style.top = `${Math.max(Math.min(top, lowest), 50 - frame.y)}px`;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.plot || event.altKey || event.ctrlKey || event.metaKey) return;
    const {count, rowStep = 1} = this.plot;
    if (/^\d$/.test(event.key)) {
      this.typed = (event.timeStamp - this.typedAt < typingPauseMs ? this.typed : '') + event.key;
      this.typedAt = event.timeStamp;
      // A number that has grown past the last starts anew.
      if (!this.goTo(Number(this.typed))) this.goTo(Number((this.typed = event.key)));
      return;
    }
    this.typed = '';
    const page = rowStep * Math.ceil(count / rowStep / 10);
    /** @type {Record<string, number>} */
    const steps = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowStep, ArrowDown: rowStep, PageUp: -page, PageDown: page};
    if (!(event.key in steps) && !['Home', 'End', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    if (event.shiftKey) return;
    const next =
      event.key === 'End' ? count - 1 : event.key === 'Home' || this.mark < 0 ? 0 : this.mark + steps[event.key];
    if (event.key === 'Escape') this.point(-1);
    else if (next >= 0 && next < count) this.visit(next);
    this.onPut();
  }
}

/** Draws the plots at once, so that the page has its height before the browser looks for an anchor in it. */
export function fitStages() {
  for (const element of document.querySelectorAll('.plot')) stages.get(element)?.fit();
}

/** Paper gets the same drawings from any screen. @param {boolean} printing */
export function drawForPaper(printing) {
  onPaper = printing;
  for (const details of document.querySelectorAll('details')) {
    if (printing && !details.open) details.dataset.forPaper = '';
    if ('forPaper' in details.dataset) details.open = printing;
    if (!printing) delete details.dataset.forPaper;
  }
  fitStages();
}
