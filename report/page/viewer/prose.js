// The words of a page: its answers, and each block's headlines and findings.

import {html, sentence} from './dom.js';
import {typeset} from './format.js';

/** @import {Answer, Block} from './types.js' */

/** @param {Answer[]} answers */
export function answersElement(answers) {
  const named = new Set(answers.map(({about}) => about)).size > 1;
  const parts = answers.map(({about, sentences, advice}) =>
    html('div', {}, [
      ...(named ? [html('p', {class: 'about'}, [about])] : []),
      ...(answers.length > 1 ? [sentences.join(' ')] : sentences).map((text) => html('p', {}, [typeset(text)])),
      ...(advice ? [html('p', {class: 'advice'}, [html('b', {}, ['What to do. ']), ...sentence(advice)])] : []),
    ]),
  );
  return html('div', {id: 'answer', class: 'card'}, parts);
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
  const notes = warnings.map((warning) => html('li', {}, [`Note: ${typeset(warning)}.`]));
  return [
    html('p', {class: 'soft'}, subtitle ? [subtitle] : []),
    html('dl', {}, tiles),
    html('ul', {}, points),
    html('ul', {class: 'warnings'}, notes),
  ];
}
