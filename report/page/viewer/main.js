import {chartOf, darkStyle} from './chart.js';
import {button, folded, html} from './dom.js';
import {fillRows, framed, plotted} from './figure.js';
import {patternExplorer} from './patterns.js';
import {answersElement, blockWords} from './prose.js';
import {drawForPaper, fitStages} from './stage.js';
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
    default:
      return plotted(figure, chartOf);
  }
}

/** @param {Figure} figure */
function isTall({kind, columns}) {
  return kind === 'heat' || (['rows', 'dots', 'boxes'].includes(kind) && columns[0].values.length > 10);
}

/** @param {Block} block */
function blockElement(block) {
  const {title, figures} = block;
  const parts = [
    ...blockWords(block),
    html('div', {class: 'figures'}, fillRows(figures.filter((each) => !each.folded)).map(figureElement)),
    ...figures.filter((each) => each.folded).map((each) => folded(each.title, [figureElement(each)])),
  ];
  return html('article', {class: figures.length === 0 ? 'block card' : 'block'}, [
    html('h3', {}, [title]),
    ...parts.filter((part) => part.hasChildNodes()),
  ]);
}

/** A browser may forbid storage, and then the choice lasts until the page is left. @param {string} [theme] */
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem('a2av-theme', theme);
    return localStorage.getItem('a2av-theme');
  } catch {
    return theme;
  }
}

/** It follows the system until it is pressed. */
function themeButton() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const {dataset} = document.documentElement;
  /** @param {string} [chosen] */
  const set = (chosen) => {
    dataset.theme = storedTheme(chosen) ?? (system.matches ? 'dark' : 'light');
    element.textContent = dataset.theme === 'dark' ? 'Light' : 'Dark';
  };
  const element = button('', () => set(dataset.theme === 'dark' ? 'light' : 'dark'), 'Switch between light and dark');
  system.addEventListener('change', () => set());
  set();
  return element;
}

/** @type {Report} */
const report = JSON.parse(document.getElementById('data')?.textContent ?? '');
const {picture} = report;
document.title = `${report.title} · a2av`;
document.head.append(html('style', {}, [darkStyle(report.darkColours)]));
document.body.append(
  html('header', {}, [
    html('div', {class: 'title'}, [html('h1', {}, [report.title]), html('p', {class: 'soft'}, [report.origin])]),
    answersElement(report.answers, picture ? [figureElement(picture)] : [], Boolean(picture && isTall(picture))),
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
fitStages();
addEventListener('beforeprint', () => drawForPaper(true));
addEventListener('afterprint', () => drawForPaper(false));
matchMedia('print').addEventListener('change', ({matches}) => drawForPaper(matches));
