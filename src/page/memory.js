// What was typed, chosen and answered in this tab, so that neither a redrawing nor a reload loses it.
import { token } from './served.js';

const prefix = `nsyscope ${token || location.pathname} `;
/** A browser may refuse storage, or run out of it. @type {Map<string, unknown>} */
const latest = new Map();

/** @template Value @param {string} key @param {Value} otherwise @returns {Value} */
export function recall(key, otherwise) {
  try {
    return (
      /** @type {Value} */ (latest.has(key) ? latest.get(key) : JSON.parse(sessionStorage[prefix + key] ?? 'null')) ??
      otherwise
    );
  } catch {
    return otherwise;
  }
}

/** @param {string} key @param {unknown} value null to forget it */
export function remember(key, value) {
  latest.set(key, value);
  try {
    sessionStorage.removeItem(prefix + key);
    sessionStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    // It then lasts until the page is left.
  }
}
