// The words of a page: its answers, and each block's headlines and findings.

import {folded, html, sentence} from './dom.js';
import {typeset} from './format.js';

/** @import {Answer, Block} from './types.js' */

/** @param {string} advice */
function adviceElements(advice) {
  return advice ? [html('p', {class: 'advice'}, [html('b', {}, ['What to do. ']), ...sentence(advice)])] : [];
}

/** @param {string[]} texts */
function paragraphs(texts) {
  return texts.map((text) => html('p', {}, sentence(text)));
}

/** One sentence, one picture and one thing to do. All else is folded away.
 * @param {Answer[]} answers @param {Node[]} picture @param {boolean} tall It would push the advice off the screen. */
export function answersElement([first, ...others], picture, tall) {
  if (!first) return html('div', {id: 'answer'});
  const [text = '', ...more] = first.sentences;
  // A few words alone would not be an answer.
  const [, opening = text, further] = /^(.{40,}?\.) ([A-Z].*)$/.exec(text) ?? [];
  const rest = [
    ...paragraphs(further ? [further, ...more] : more),
    ...others.map((other) =>
      html('div', {class: 'other'}, [
        html('p', {class: 'about'}, [other.about]),
        ...paragraphs([[...other.sentences, ...other.caveats].join(' ')]),
        ...adviceElements(other.advice),
      ]),
    ),
  ];
  return html('div', {id: 'answer', class: 'card'}, [
    html('p', {class: 'opening'}, sentence(opening)),
    ...(first.caveats.length > 0 ? [html('p', {class: 'caveats'}, sentence(first.caveats.join(' ')))] : []),
    ...(tall ? [...adviceElements(first.advice), ...picture] : [...picture, ...adviceElements(first.advice)]),
    ...(rest.length > 0 ? [folded('More of the answer', rest)] : []),
  ]);
}

/** @param {Block} block */
export function blockWords({subtitle, headlines, findings, warnings}) {
  const tiles = headlines.map(({label, value, detail}) =>
    html('div', {}, [
      html('dt', {}, [label]),
      html('dd', {class: label === 'Verdict' ? `value ${value}` : 'value'}, [typeset(value)]),
      html('dd', {class: 'soft'}, [typeset(detail)]),
    ]),
  );
  const points = findings.map((finding) => html('li', {}, sentence(finding)));
  const notes = [
    html('p', {class: 'soft'}, subtitle ? [subtitle] : []),
    html(
      'ul',
      {class: 'warnings'},
      warnings.map((warning) => html('li', {}, sentence(`Note: ${warning}.`))),
    ),
  ].filter((part) => part.hasChildNodes());
  const label = warnings.length === 0 ? 'Details' : `Details and notes (${warnings.length})`;
  return [html('dl', {}, tiles), html('ul', {}, points), ...(notes.length > 0 ? [folded(label, notes)] : [])];
}
