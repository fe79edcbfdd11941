/** @import {Value} from './types.js' */

const byteUnits = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const timeUnits = ['ns', 'µs', 'ms', 's'];

/** The multiple in which a value of that unit reads best, and its name. @param {number} value @param {string} unit */
function multipleOf(value, unit) {
  const size = Math.abs(value);
  if (unit === 'bytes' || unit === 'rate') {
    const power = Math.max(0, Math.min(6, Math.floor(Math.log2(size) / 10)));
    return {factor: 1024 ** power, name: ` ${byteUnits[power]}${unit === 'rate' ? '/s' : ''}`};
  }
  if (unit === 'seconds') {
    const power = size === 0 ? 3 : Math.max(0, Math.min(3, Math.floor(Math.log10(size * 1.0005e9) / 3)));
    return {factor: 1e-9 * 1000 ** power, name: ` ${timeUnits[power]}`};
  }
  return unit === 'share' ? {factor: 0.01, name: '%'} : {factor: 1, name: ''};
}

/** @param {number} value @param {number} most @param {number} [least] */
function decimals(value, most, least = most) {
  return value.toLocaleString('en-US', {minimumFractionDigits: least, maximumFractionDigits: most}).replace('-', '−');
}

/** Three significant digits, as in the terminal. @param {Value} value @param {string} unit */
export function formatted(value, unit) {
  if (value === null) return '–';
  if (typeof value === 'string' || unit === 'id') return String(value);
  if (unit === 'count' || unit === 'number') return decimals(value, 4, 0);
  if (unit === 'ratio')
    return value < 9.995 ? decimals(value, 2) : decimals(+value.toPrecision(3), Number(value < 99.95));
  const {factor, name} = multipleOf(value, unit);
  const size = Math.abs(value / factor);
  const places = unit === 'share' ? 1 : name === ' B' || size === 0 ? 0 : Number(size < 9.995) + Number(size < 99.95);
  return decimals(value / factor, places) + name;
}

/** The terminal writes "us", and a unit stays on its number's line. @param {string} text */
export function typeset(text) {
  return text.replace(/(\d) us\b/g, '$1 µs').replace(/(\d) ([nµm]?s|[KMGTPE]iB|B)\b/g, '$1\u00a0$2');
}

/** Bytes to the last digit. @param {Value} value @param {string} unit */
export function exact(value, unit) {
  if (unit !== 'bytes' || value === null || Number(value) < 1024) return formatted(value, unit);
  const whole = BigInt(typeof value === 'string' ? value : Math.round(value));
  return `${whole.toLocaleString('en-US')} B (${formatted(Number(value), unit)})`;
}
