import {legend, toneStyle} from './axes.js';
import {nearest} from './search.js';
import {drawing, shape, shortened, textAt, widthOf} from './dom.js';
import {formatted} from './format.js';
import {describer, numbersOf, textsOf} from './table_data.js';

/** @import {Figure, Plot} from './types.js' */
/** @typedef {{name: string, level: number, peers: Device[], x: number, y: number}} Device */

const loadTones = [
  {light: '#b9c6d6', dark: '#44505f'},
  {light: '#6f9fd0', dark: '#4f83bd'},
  {light: '#e9b949', dark: '#d9b04a'},
  {light: '#e07b2b', dark: '#f08a3c'},
  {light: '#b3261e', dark: '#ff5d52'},
];

/** The two ends of each link. A device's level is its distance from the hosts. @param {Figure} figure */
function wiringOf(figure) {
  /** @type {Map<string, Device>} */
  const devices = new Map();
  const [from, to] = ['from', 'to'].map((end) => {
    const kinds = textsOf(figure, `${end}-kind`);
    return textsOf(figure, end).map((name, row) => {
      const device = devices.get(kinds[row] + name) ?? {
        name,
        level: kinds[row] === 'host' ? 0 : Infinity,
        peers: [],
        x: 0,
        y: 0,
      };
      devices.set(kinds[row] + name, device);
      return device;
    });
  });
  from.forEach((device, row) => {
    device.peers.push(to[row]);
    to[row].peers.push(device);
  });
  const all = [...devices.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', {numeric: true}));
  const queue = all.filter(({level}) => level === 0);
  for (const device of queue) {
    for (const peer of device.peers.filter(({level}) => level === Infinity)) {
      peer.level = device.level + 1;
      queue.push(peer);
    }
  }
  for (const device of all) if (device.level === Infinity) device.level = 1;
  const depth = Math.max(...all.map(({level}) => level)) + 1;
  return {from, to, levels: Array.from({length: depth}, (_, i) => all.filter(({level}) => level === i))};
}

/** How a level's names are drawn: upright if they do not fit side by side. @param {Device[]} level @param {number} width */
function namingOf(level, width) {
  const room = width / Math.max(level.length, 1);
  const widest = Math.max(0, ...level.map(({name}) => widthOf(name)));
  const upright = Math.min(widest, 260) + 16 > room;
  const length = Math.min(widest, upright ? 120 : 260);
  return {room, upright, length, height: upright ? length + 12 : 20};
}

/** Each level is spread over the width, and hosts lie below their switch. @returns {number} The bottom.
 * @param {Device[][]} levels @param {number} width @param {number} top */
function arrange(levels, width, top) {
  for (let i = levels.length - 1; i >= 0; i--) {
    if (i === 0) levels[0].sort((a, b) => a.peers[0].x - b.peers[0].x);
    const {room, height} = namingOf(levels[i], width);
    levels[i].forEach((device, place) => {
      device.x = (place + 0.5) * room;
      device.y = top + height / 2;
    });
    top += height + (i > 0 ? 80 : 2);
  }
  return top;
}

/** A link within a level is bent upwards. @param {Device} a @param {Device} b @param {number} part From 0 to 1. */
function along(a, b, part) {
  const lift = a.level === b.level ? Math.min(60, 16 + Math.abs(a.x - b.x) / 6) : 0;
  return {x: a.x + (b.x - a.x) * part, y: a.y + (b.y - a.y) * part - 4 * lift * part * (1 - part)};
}

/** Where even upright names do not fit, every few have theirs. @param {Device[]} level @param {number} width */
function drawDevices(level, width) {
  const {room, upright, length} = namingOf(level, width);
  const every = Math.ceil(15 / room);
  const dots = level.map(({x, y}) =>
    shape('circle', {cx: x, cy: y, r: Math.min(4, room / 2.4), style: 'fill:var(--soft)'}),
  );
  const names = level
    .filter(({x}, place) => place % every === Math.floor(every / 2) && x > 6 && x < width - 6)
    .map(({name, x, y}) => {
      const text = shortened(name, length);
      const [size, height] = [widthOf(text) + 12, upright ? 14 : 20];
      const box = {x: x - size / 2, y: y - height / 2, width: size, height, rx: 4};
      return shape('g', upright ? {transform: `rotate(-90 ${x} ${y})`} : {}, [
        shape('rect', {...box, style: 'fill:var(--card);stroke:var(--soft)'}),
        textAt(x, y, text, 'middle', {class: 'strong'}),
      ]);
    });
  return [...dots, ...names];
}

/** @param {Figure} figure @param {number} width @returns {Plot} */
export function drawFabric(figure, width) {
  const loads = numbersOf(figure, 'value');
  const most = Math.max(...figure.reach, 1);
  const key = legend(
    loadTones.map((tone, i) => ({
      label: `up to ${formatted((most * (i + 1)) / loadTones.length, 'bytes')}`,
      style: toneStyle(tone),
    })),
    width,
  );
  const {from, to, levels} = wiringOf(figure);
  const bent = from.some((device, row) => device.level === to[row].level);
  const bottom = arrange(levels, width, key.height + (bent ? 56 : 6));
  const parts = Array.from({length: 33}, (_, i) => i / 32);
  const lines = loads.map((_, row) => parts.map((part) => along(from[row], to[row], part)));
  const links = loads.map((load, row) => {
    const tone = loadTones[Math.max(0, Math.ceil((load / most) * loadTones.length - 1e-9) - 1)];
    const points = (from[row].level === to[row].level ? lines[row] : [from[row], to[row]])
      .map(({x, y}) => `${x},${y}`)
      .join(' ');
    const thickness = (loads.length > 150 ? 0.5 : 1.5) * (1 + (1.5 * load) / most);
    const line = shape('polyline', {
      points,
      class: 'tone',
      style: `fill:none;stroke-width:${thickness};${toneStyle(tone, 'stroke')}`,
    });
    const outline = {points, class: 'hottest', style: `fill:none;stroke:var(--ink);stroke-width:${thickness + 4}`};
    return row === 0 ? shape('g', {}, [shape('polyline', outline), line]) : line;
  });
  return {
    // The hottest links come first in the table, and are drawn last.
    svg: drawing(width, bottom, [
      ...key.nodes,
      ...links.reverse(),
      ...levels.flatMap((level) => drawDevices(level, width)),
    ]),
    count: loads.length,
    markAt: (px, py) =>
      nearest(
        lines.map((line) => Math.min(...line.map(({x, y}) => Math.hypot(x - px, y - py)))),
        14,
      ),
    boxOf: (row) => ({x: lines[row][16].x - 5, y: lines[row][16].y - 5, width: 10, height: 10}),
    describe: describer(figure),
  };
}
