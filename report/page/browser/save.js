import {html} from './dom.js';

/** @import {Column, Value} from './types.js' */

/** @param {Blob} blob @param {string} title @param {string} ending */
function download(blob, title, ending) {
  const name = title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 80);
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

/** @param {string} title @param {Column[]} all */
export function saveCsv(title, all) {
  const columns = all.filter(({name}) => name !== '');
  const head = columns.map(({name, unit}) => csvField(name === 'bytes' ? name : name + (unitEndings[unit] ?? '')));
  const rows = columns[0].values.map((_, row) => columns.map(({values}) => csvField(values[row])).join(','));
  download(new Blob([`${head.join(',')}\n`, rows.join('\n'), '\n'], {type: 'text/csv'}), title, 'csv');
}

/** An image knows nothing of the page's style sheet, so each shape takes its own looks along. @param {SVGElement} svg */
function standalone(svg) {
  const copy = /** @type {SVGElement} */ (svg.cloneNode(true));
  const originals = svg.querySelectorAll('*');
  copy.querySelectorAll('*').forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    const names = ['fill', 'stroke', 'stroke-width', 'opacity', 'font-family', 'font-size'];
    element.setAttribute('style', names.map((name) => `${name}:${style.getPropertyValue(name)}`).join(';'));
  });
  copy.querySelector('.cursor')?.remove();
  return copy;
}

/** As it looks now, under its title, at twice the screen's resolution. @param {string} title @param {SVGElement} svg */
export async function savePng(title, svg) {
  const {width, height} = svg.getBoundingClientRect();
  const copy = standalone(svg);
  copy.setAttribute('width', String(2 * width));
  copy.setAttribute('height', String(2 * height));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();

  const canvas = html('canvas', {width: Math.ceil(2 * (width + 32)), height: Math.ceil(2 * (height + 60))});
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const page = getComputedStyle(document.body);
  pen.fillStyle = page.getPropertyValue('--card');
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = page.color;
  pen.font = `600 30px ${page.fontFamily}`;
  pen.fillText(title, 32, 56, 2 * width);
  pen.drawImage(image, 32, 88);
  canvas.toBlob((blob) => blob && download(blob, title, 'png'));
}
