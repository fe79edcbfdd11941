import {html, shape, textAt, wrapped} from './dom.js';
import {typeset} from './format.js';

/** @import {Figure, Value} from './types.js' */

/** It is named as `a2av report --figures` names it. @param {Blob} blob @param {Figure} figure @param {string} ending */
function download(blob, {owner, title}, ending) {
  const whole = `${owner} ${title}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  const name = whole.length > 160 ? whole.slice(0, 60) + whole.slice(-100) : whole;
  const href = URL.createObjectURL(blob);
  html('a', {href, download: `${name}.${ending}`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. @param {Value} value */
function csvField(value) {
  if (typeof value !== 'string') return String(value ?? '');
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @type {Record<string, string>} */
const unitEndings = {seconds: ' (s)', bytes: ' (B)', rate: ' (B/s)'};

/** If rows are left out, a last column says so. @param {Figure} figure */
export function saveCsv(figure) {
  const columns = figure.columns.filter(({name}) => name !== '');
  if (figure.omitted) columns.push({name: 'note', unit: 'text', role: '', values: [figure.omitted]});
  const head = columns.map(({name, unit}) => csvField(name === 'bytes' ? name : name + (unitEndings[unit] ?? '')));
  const rows = columns[0].values.map((_, row) => columns.map(({values}) => csvField(values[row])).join(','));
  download(new Blob([`${head.join(',')}\n`, rows.join('\n'), '\n'], {type: 'text/csv'}), figure, 'csv');
}

/** An image knows nothing of the page's style sheet, so each shape takes its own looks along. @param {SVGSVGElement} svg */
function styledShapes(svg) {
  const copy = /** @type {SVGElement} */ (svg.cloneNode(true));
  const originals = svg.querySelectorAll('*');
  copy.querySelectorAll('*').forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    const names = ['fill', 'stroke', 'stroke-width', 'opacity'];
    element.setAttribute('style', names.map((name) => `${name}:${style.getPropertyValue(name)}`).join(';'));
  });
  copy.querySelector('.cursor')?.remove();
  return [...copy.childNodes];
}

/** As it looks now, under its title and notes. @param {Figure} figure @param {SVGSVGElement} svg */
function standalone({owner, title, note, omitted, highlights}, svg) {
  const page = getComputedStyle(document.body);
  const {width, height} = svg.viewBox.baseVal;
  const titles = wrapped(`${owner}: ${title}`, width / 1.4);
  const notes = [`${note} ${omitted}`, ...highlights.map(({text}) => text)].flatMap((text) =>
    wrapped(typeset(text), width),
  );
  const top = 21 * titles.length + 17 * notes.length + 10;
  const size = {width: Math.ceil(width) + 32, height: Math.ceil(top + height) + 32};
  const looks = {'font-family': getComputedStyle(svg).fontFamily, 'font-size': 12, fill: page.color};
  const image = shape('svg', {...size, viewBox: `-16 -16 ${size.width} ${size.height}`, ...looks}, [
    shape('title', {}, [`${owner}: ${title}`]),
    shape('rect', {x: -16, y: -16, ...size, fill: page.getPropertyValue('--card')}),
    ...titles.map((line, i) => textAt(0, 8 + 21 * i, line, 'start', {'font-size': 15, 'font-weight': 600})),
    ...notes.map((line, i) => textAt(0, 8 + 21 * titles.length + 17 * i, line)),
    shape('g', {transform: `translate(0 ${top})`}, styledShapes(svg)),
  ]);
  // XML has no way to write a control character.
  return {...size, text: new XMLSerializer().serializeToString(image).replace(/\p{Cc}/gu, ' ')};
}

/** @param {Figure} figure @param {SVGSVGElement} svg */
export function saveSvg(figure, svg) {
  download(new Blob([standalone(figure, svg).text], {type: 'image/svg+xml'}), figure, 'svg');
}

/** At twice the screen's resolution. @param {Figure} figure @param {SVGSVGElement} svg */
export async function savePng(figure, svg) {
  const {width, height, text} = standalone(figure, svg);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = html('canvas', {width: 2 * width, height: 2 * height});
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => blob && download(blob, figure, 'png'));
}
