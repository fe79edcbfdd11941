// Text only ever becomes a text node or an attribute's value here, so nothing from a trace is read as markup.

import {typeset} from './format.js';

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} [children]
 */
export function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} [children]
 */
export function shape(tag, attributes = {}, children = []) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {number} width @param {number} height @param {Node[]} children */
export function drawing(width, height, children) {
  const attributes = {viewBox: `0 0 ${width} ${height}`, 'aria-hidden': 'true'};
  return /** @type {SVGSVGElement} */ (shape('svg', attributes, children));
}

/** @param {string} label @param {() => void} action @param {string} [spoken] */
export function button(label, action, spoken = label) {
  const element = html('button', {type: 'button', 'aria-label': spoken}, [label]);
  element.addEventListener('click', action);
  return element;
}

/** @param {string} label @param {string[]} options @param {(option: string) => void} action */
export function chooser(label, options, action) {
  const select = html(
    'select',
    {name: label.toLowerCase()},
    options.map((option) => html('option', {}, [option])),
  );
  select.addEventListener('change', () => action(select.value));
  return html('label', {}, [`${label} `, select]);
}

const ruler = /** @type {CanvasRenderingContext2D} */ (html('canvas').getContext('2d'));
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

/** @param {string} text */
export function widthOf(text) {
  return ruler.measureText(text).width;
}

/** @param {string} text @param {number} room */
export function wrapped(text, room) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(' ').filter(Boolean)) {
    const longer = `${lines[lines.length - 1]} ${word}`;
    if (lines.length > 0 && widthOf(longer) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => shortened(line, room));
}

/** Cut in the middle, since names often differ only at their ends. @param {string} text @param {number} room */
export function shortened(text, room) {
  let short = text;
  for (let keep = Math.min(text.length - 1, 200); keep > 1 && widthOf(short) > room; keep--) {
    short = `${text.slice(0, Math.ceil(keep / 2))}…${text.slice(-Math.floor(keep / 2))}`;
  }
  return short;
}

/** @param {number} x @param {number} y @param {string} text @param {string} [anchor] @param {Attributes} [more] */
export function textAt(x, y, text, anchor = 'start', more = {}) {
  return shape('text', {x, y: y + 4, 'text-anchor': anchor, ...more}, [text]);
}

/** A rectangle, as part of a path. @param {number} x @param {number} y @param {number} width @param {number} height */
export function boxPath(x, y, width, height) {
  return `M${+x.toFixed(2)} ${+y.toFixed(2)}h${+width.toFixed(2)}v${+height.toFixed(2)}h${-width.toFixed(2)}z`;
}

/** @param {string} label @param {Node[]} content */
export function folded(label, content) {
  return html('details', {}, [html('summary', {}, [label]), ...content]);
}

/** A flag that is broken after its dashes would read as something else. @param {string} command */
function code(command) {
  return html(
    'code',
    {},
    command.split(/( )/).map((part) => (part === ' ' ? part : html('span', {}, [part]))),
  );
}

/** A sentence. What stands in backticks is set apart, and so is a command that it ends in. @param {string} text */
export function sentence(text) {
  const [, words, command] = /^([^`]*?: )((?:a2av|mpirun|sbatch)[ -].*)$/.exec(text) ?? ['', text];
  const parts = words.split(/`([^`]+)`/).map((part, i) => (i % 2 === 1 ? code(part) : typeset(part)));
  return command ? [...parts, code(command)] : parts;
}
