// The module that page.c makes, so that the page has the terminal's keys and units.

/** The text of keymaps/default. */
export const KEYMAP: string;
/** Each unit's nanoseconds and name, the largest first. */
export const TIME_UNITS: [number, string][];
