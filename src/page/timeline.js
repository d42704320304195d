// The timeline: draws at most once a frame, and says what lies at a point of it.
import { byId } from './dom.js';
import { GUTTER, ROW_HEIGHT, paintLanes, paintRuler, prepare } from './paint.js';
import { arrangeRows, fetchOverview, fetchStrips, pieceAt, shown } from './rows.js';
import { complain } from './status.js';
import { view, watch, windowLength } from './view.js';

const RULER_HEIGHT = 44;
const scroller = byId('scroller');
/** @type {Strip | undefined} */
let overview;
let frame = 0;

export function stripWidth() {
  return Math.max(scroller.clientWidth - GUTTER, 1);
}

function draw() {
  const { clientWidth: width, clientHeight: height, scrollTop } = scroller;
  const first = Math.floor(scrollTop / ROW_HEIGHT);
  const rows = shown.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1);
  frame = 0;
  byId('timeline').ariaBusy = String(rows.length > 0 && !fetchStrips(rows, stripWidth(), redraw));
  paintLanes(prepare(byId('lanes'), width, height), rows, { width, height, top: first * ROW_HEIGHT - scrollTop });
  paintRuler(prepare(byId('ruler'), width, RULER_HEIGHT), overview, width, RULER_HEIGHT);
}

function redraw() {
  byId('timeline').ariaBusy = 'true';
  frame ||= requestAnimationFrame(draw);
}

/** @param {{clientX: number, clientY: number}} pointer */
export function locate({ clientX, clientY }) {
  const box = scroller.getBoundingClientRect();
  const share = (clientX - box.left - GUTTER) / stripWidth();
  const time = view.window.start + share * windowLength();
  const row = shown[Math.floor((clientY - box.top + scroller.scrollTop) / ROW_HEIGHT)];
  const piece = row && share >= 0 ? pieceAt(row, time, (3 * windowLength()) / stripWidth()) : undefined;
  return { share, time, row, piece };
}

/** @param {number} index among the rows shown */
export function scrollToRow(index) {
  const top = index * ROW_HEIGHT;
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + ROW_HEIGHT - scroller.clientHeight));
}

export function startTimeline() {
  watch(['folds'], () => {
    arrangeRows();
    byId('spacer').style.height = `${shown.length * ROW_HEIGHT}px`;
  });
  watch(['window', 'cursor', 'filter', 'folds', 'bookmarks'], redraw);
  scroller.onscroll = redraw;
  new ResizeObserver(redraw).observe(scroller);
  fetchOverview(600).then((strip) => {
    overview = strip;
    redraw();
  }, complain);
}
