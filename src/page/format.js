// Typed values as people read them.

export const UNKNOWN = '–';

/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']];
/** @type {[number, string][]} */
const BYTE_UNITS = [[1e12, 'TB'], [1e9, 'GB'], [1e6, 'MB'], [1e3, 'kB'], [1, 'B']];

/** @param {number} value @param {[number, string][]} units */
function unitOf(value, units) {
  return units.find(([size]) => Math.abs(value) >= size * 0.9995) ?? units[units.length - 1];
}

/** @param {number} value @param {[number, string][]} units */
function scaled(value, units) {
  const [size, unit] = unitOf(value, units);
  const amount = value / size;
  return `${size === 1 || Math.abs(amount) >= 99.95 ? Math.round(amount) : amount.toPrecision(3)} ${unit}`;
}

/** @param {number} ns */
export function duration(ns) {
  return scaled(ns, TIME_UNITS);
}

/** A moment, with the decimals that tell it from one `step` away. @param {number} ns @param {number} step */
export function moment(ns, step) {
  const [size, unit] = unitOf(Math.max(Math.abs(ns), step), TIME_UNITS);
  const decimals = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(decimals, 0))} ${unit}`;
}

/** @type {Record<string, (value: number) => string>} */
const FORMATS = {
  count: (value) => value.toLocaleString('en-US'),
  duration,
  delta: (value) => (value > 0 ? '+' : '') + duration(value),
  time: (value) => `${(value / 1e9).toFixed(6)} s`,
  bytes: (value) => scaled(value, BYTE_UNITS),
  rate: (value) => `${scaled(value, BYTE_UNITS)}/s`,
  share: (value) => `${(value * 100).toFixed(1)}%`,
  change: (value) => `${value > 0 ? '+' : ''}${(value * 100).toFixed(1)}%`,
  real: (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 5 }),
};

/** @param {unknown} value @param {string} type */
export function readable(value, type) {
  if (value === null || value === undefined) return UNKNOWN;
  if (typeof value === 'boolean') return value ? 'yes' : '';
  return typeof value === 'number' && FORMATS[type] ? FORMATS[type](value) : String(value);
}
