// What all figures share: a caption, their highlights, and saving.

import {button, html, sentence} from './dom.js';
import {typeset} from './format.js';
import {saveCsv, savePng, saveSvg} from './save.js';
import {Stage} from './stage.js';

/** @import {Figure, Highlight, Plot} from './types.js' */

/**
 * @param {Figure} figure
 * @param {Node[]} content
 * @param {object} [parts]
 * @param {Stage} [parts.stage] What is saved as an image.
 * @param {() => Figure} [parts.shown] What is saved, if that changes.
 * @param {(highlight: Highlight) => void} [parts.visit]
 */
export function framed(figure, content, {stage, shown = () => figure, visit = ({row}) => stage?.visit(row)} = {}) {
  const tools = [button('CSV', () => saveCsv(shown()), `Save the numbers of ${figure.title} as CSV`)];
  if (stage) {
    tools.unshift(
      button('PNG', () => stage.plot && savePng(shown(), stage.plot.svg), `Save as PNG: ${figure.title}`),
      button('SVG', () => stage.plot && saveSvg(shown(), stage.plot.svg), `Save as SVG: ${figure.title}`),
    );
  }
  const caption = html('figcaption', {}, [
    html('h4', {}, [figure.title]),
    html('span', {class: 'tools'}, tools),
    html('p', {class: 'soft'}, sentence(`${figure.note} ${figure.omitted}`.trim())),
    ...figure.highlights.map((highlight) =>
      html('p', {class: 'highlight'}, [
        `${typeset(highlight.text)} `,
        button('Show', () => visit(highlight), `Show ${highlight.text}`),
      ]),
    ),
  ]);
  return html('figure', {class: figure.wide ? 'card wide' : 'card'}, [caption, ...content]);
}

/** @template {Figure} T @param {T} figure @param {(figure: T, width: number) => Plot} draw */
export function plotted(figure, draw) {
  const stage = new Stage(figure.title, (width) => draw(figure, width));
  return framed(figure, [stage.element], {stage});
}

/** A figure alone in its row takes all of it. @template {Figure} T @param {T[]} figures */
export function fillRows(figures) {
  let open = false;
  figures.forEach((figure, i) => {
    if (!open && (figures[i + 1]?.wide ?? i + 1 === figures.length)) figure.wide = true;
    open = !open && !figure.wide;
  });
  return figures;
}
