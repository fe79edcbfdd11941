import {multipleOf, tickText} from './format.js';

/** @typedef {{at: (value: number) => number, ticks: {value: number, text: string}[], log: boolean}} Scale */

/** 1, 2 or 5 times a power of ten, and at least `rough`. @param {number} rough */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((step) => step * power >= rough * 0.999) ?? 10);
}

/**
 * From 0 to 1 over all the values.
 * @param {number[]} values @param {string} unit @param {number} count Of ticks, at most. @returns {Scale}
 */
export function linearScale(values, unit, count) {
  const finite = values.filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
  const most = finite.reduce((a, b) => Math.max(a, b), least);
  const span = most - least || Math.abs(most) || (unit === 'seconds' ? 1e-6 : 1);
  const largest = Math.max(Math.abs(least), Math.abs(most), span);
  const {factor} = multipleOf(largest, unit);
  const whole = unit === 'count' || (unit === 'bytes' && factor === 1);
  const step = Math.max(roundStep(span / factor / Math.max(count, 5)) * factor, whole ? 1 : 0);
  // The ends are round only where that wastes little room.
  const from = Math.max(Math.floor(least / step + 1e-9) * step, least - span / 20);
  const to = Math.min(Math.ceil((least + span) / step - 1e-9) * step, least + span * 1.05);
  const first = Math.ceil(from / step - 1e-9);
  const ticks = Array.from({length: Math.floor(to / step + 1e-9) - first + 1}, (_, i) => (first + i) * step);
  return {
    at: (value) => (value - from) / (to - from),
    ticks: ticks.map((value) => ({value, text: tickText(value, unit, largest)})),
    log: false,
  };
}

/** Logarithmic where the values spread over more than `spread` times the least. @returns {Scale}
 * @param {number[]} values @param {string} unit @param {number} count @param {number} spread */
export function fittingScale(values, unit, count, spread) {
  const finite = values.filter(Number.isFinite);
  const [least, most] = [Math.min(...finite), Math.max(...finite)];
  if (!(least > 0 && most > spread * least)) return linearScale(finite, unit, count);
  const binary = ['bytes', 'count', 'number', 'ratio'].includes(unit);
  const marks = [];
  for (let power = -40; power < 64; power++) {
    if (binary) marks.push(2 ** power);
    else for (const digit of most < 300 * least ? [1, 2, 5] : [1]) marks.push(digit * 10 ** power);
  }
  const first = Math.max(0, marks.findIndex((mark) => mark > least * 1.0001) - 1);
  const ticks = marks.slice(first, marks.findIndex((mark) => mark >= most * 0.9999) + 1);
  const every = Math.ceil(ticks.length / (count + 1));
  return {
    at: (value) => Math.log(Math.max(value, 0) / ticks[0]) / Math.log(ticks[ticks.length - 1] / ticks[0]),
    ticks: ticks.filter((_, i) => i % every === 0).map((value) => ({value, text: tickText(value, unit)})),
    log: true,
  };
}
