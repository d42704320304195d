// The few values that change in the browser, written as the terminal writes them. Tables come as text.
import { TIME_UNITS } from './program.js';

/** @param {number} ns */
function unitOf(ns) {
  return TIME_UNITS.find(([size]) => Math.abs(ns) >= size * 0.9995) ?? TIME_UNITS[TIME_UNITS.length - 1];
}

/** @param {number} ns */
export function duration(ns) {
  const [size, unit] = unitOf(ns);
  const amount = Math.abs(ns / size);
  return ns ? `${(ns / size).toFixed(size === 1 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2)} ${unit}` : '0';
}

/** A moment, with the decimals that tell it from one `step` away. @param {number} ns @param {number} step */
export function moment(ns, step) {
  const [size, unit] = unitOf(Math.max(Math.abs(ns), step));
  const decimals = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(decimals, 0))} ${unit}`;
}

/** @type {Record<string, (value: number) => string>} */
const FORMATS = {
  count: (value) => value.toLocaleString('en-US'),
  duration,
  time: (value) => `${(value / 1e9).toFixed(6)} s`,
  share(value) {
    if (value > 0 && value <= 0.005) return '<1%';
    return value >= 0.995 && value < 1 ? '>99%' : `${(value * 100).toFixed(0)}%`;
  },
};

/** @param {unknown} value @param {string} type */
export function readable(value, type) {
  if (value === null || value === undefined) return '–';
  return typeof value === 'number' && FORMATS[type] ? FORMATS[type](value) : String(value);
}
