import {drawBars} from './bars.js';
import {drawCurves} from './curves.js';
import {button, html} from './dom.js';
import {drawFabric} from './fabric.js';
import {fillRows, framed, plotted} from './figure.js';
import {patternExplorer} from './patterns.js';
import {drawRows} from './rows.js';
import {drawTable} from './table.js';
import {callTimeline} from './timeline.js';

/** @import {Block, Figure, Report} from './types.js' */

/** @param {Figure} figure */
function figureElement(figure) {
  switch (figure.kind) {
    case 'table':
      return framed(figure, [drawTable(figure)]);
    case 'heat':
      return patternExplorer(figure);
    case 'timeline':
      return callTimeline(figure);
    case 'bars':
      return plotted(figure, drawBars);
    case 'curves':
      return plotted(figure, drawCurves);
    case 'fabric':
      return plotted(figure, drawFabric);
    default:
      return plotted(figure, drawRows);
  }
}

/** The terminal writes "us". @param {string} text */
function typeset(text) {
  return text.replace(/(\d) us\b/g, '$1 µs');
}

/** @param {Block} block */
function blockElement({title, subtitle, headlines, findings, warnings, figures}) {
  const tiles = headlines.map(({label, value, detail}) =>
    html('div', {}, [
      html('dt', {}, [label]),
      html('dd', {class: label === 'Verdict' ? `value ${value}` : 'value'}, [typeset(value)]),
      html('dd', {class: 'soft'}, [typeset(detail)]),
    ]),
  );
  const drawn = fillRows(figures.filter(({kind, columns}) => kind === 'heat' || columns[0]?.values.length > 0));
  const parts = [
    html('p', {class: 'soft'}, subtitle ? [subtitle] : []),
    html('dl', {}, tiles),
    html(
      'ul',
      {},
      findings.map((finding) => html('li', {}, [typeset(finding)])),
    ),
    html(
      'ul',
      {class: 'warnings'},
      warnings.map((warning) => html('li', {}, [`Note: ${warning}.`])),
    ),
    html('div', {class: 'figures'}, drawn.map(figureElement)),
  ];
  return html('article', {class: figures.length === 0 ? 'block card' : 'block'}, [
    html('h3', {}, [title]),
    ...parts.filter((part) => part.hasChildNodes()),
  ]);
}

/** It follows the system until it is pressed. */
function themeButton() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const {dataset} = document.documentElement;
  /** @param {boolean} dark */
  const set = (dark) => {
    dataset.theme = dark ? 'dark' : 'light';
    element.textContent = dark ? 'Light' : 'Dark';
  };
  const element = button('', () => set(dataset.theme === 'light'), 'Switch between light and dark');
  system.addEventListener('change', () => set(system.matches));
  set(system.matches);
  return element;
}

/** @type {Report} */
const report = JSON.parse(document.getElementById('data')?.textContent ?? '');
document.title = `${report.title} · a2av`;
document.body.append(
  html('header', {}, [
    html('p', {class: 'kicker'}, ['All-to-all report']),
    html('h1', {}, [report.title]),
    html('p', {class: 'soft'}, [report.origin]),
  ]),
  html('nav', {}, [
    html('div', {}, [
      ...report.sections.map(({name}) => html('a', {href: `#${name.toLowerCase()}`}, [name])),
      themeButton(),
    ]),
  ]),
  html(
    'main',
    {},
    report.sections.map(({name, blocks}) =>
      html('section', {id: name.toLowerCase()}, [html('h2', {}, [name]), ...blocks.map(blockElement)]),
    ),
  ),
);
