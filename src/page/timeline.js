// The timeline: draws at most once a frame, and says what lies at a point of it.
import { byId, fill, make } from './dom.js';
import { steps } from './header.js';
import { GUTTER, PALETTE, ROW_HEIGHT, paintLanes, prepare } from './paint.js';
import { RULER_HEIGHT, paintRuler } from './paint_ruler.js';
import { all, arrangeRows, loadRows, shown, uncoverCursor } from './rows.js';
import { complain } from './status.js';
import { fetchOnce, fetchPath, fetchStrips, legend, path, pieceAt } from './strips.js';
import { announce, change, view, watch, watchWhileShown, windowLength } from './view.js';

const scroller = byId('scroller');
/** @type {Strip | undefined} */
let overview;
let frame = 0;

export function stripWidth() {
  return Math.max(scroller.clientWidth - GUTTER, 1);
}

/** The GPUs and threads that have most of the path. @param {Map<number, number[][]>} lit */
function ownersOf(lit) {
  return (
    all
      .filter(({ lane, head }) => lane === head && lit.get(lane)?.length)
      .map(({ lane, name }) => ({
        name,
        ns: (lit.get(lane) ?? []).reduce((sum, [start, end]) => sum + end - start, 0),
      }))
      .sort((a, b) => b.ns - a.ns)
      .slice(0, 3)
      .map(({ name }) => name)
      .join(', ') || 'no lane in scope'
  );
}

function drawLegend() {
  /** @param {Row} entry */
  const swatch = ({ colour, text }) =>
    make('span', {}, make('i', { style: colour === null ? {} : { background: PALETTE[colour].fill } }), text);
  if (view.lightsPath)
    fill(
      byId('legend'),
      make('strong', {}, 'critical path'),
      path?.span === view.window ? `${path.words} · in ${ownersOf(path.lit)}` : 'is being found…',
    );
  else
    fill(
      byId('legend'),
      legend.of && make('span', { className: 'faint' }, legend.of),
      ...(legend.entries ?? []).map(swatch),
    );
}

function draw() {
  const { clientWidth: width, clientHeight: height, scrollTop } = scroller;
  const first = Math.floor(scrollTop / ROW_HEIGHT);
  const rows = shown.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1);
  frame = 0;
  if (view.cursor === null) return;
  byId('timeline').ariaBusy = String(rows.length > 0 && !fetchStrips(rows, stripWidth(), redraw));
  paintLanes(prepare(byId('lanes'), width, height), rows, { width, height, top: first * ROW_HEIGHT - scrollTop });
  paintRuler(prepare(byId('ruler'), width, RULER_HEIGHT), steps, overview, width);
  drawLegend();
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

/** Brings the cursor's row into sight, with its neighbours where there is room. */
export function revealCursor() {
  uncoverCursor();
  const top = shown.findIndex((row) => row.row === view.row) * ROW_HEIGHT;
  const room = Math.floor(scroller.clientHeight / ROW_HEIGHT) * ROW_HEIGHT;
  const margin = ROW_HEIGHT * Math.min(2, Math.floor(room / ROW_HEIGHT / 4));
  if (top >= 0)
    scroller.scrollTop = Math.min(top - margin, Math.max(scroller.scrollTop, top + ROW_HEIGHT + margin - room));
}

async function loadOverview() {
  [overview] = await fetchOnce(all.slice(0, 1), view.bounds, 1200);
  redraw();
}

export function startTimeline() {
  watch(['lanes'], () => {
    arrangeRows();
    byId('spacer').style.height = `${shown.length * ROW_HEIGHT}px`;
  });
  watch(['reveal'], revealCursor);
  watch(['scope', 'steps'], () => loadRows().then(revealCursor).then(loadOverview).catch(complain));
  watch(['window', 'cursor', 'scope', 'lanes', 'path', 'bookmarks', 'paint'], redraw);
  watchWhileShown(
    scroller,
    ['window', 'path'],
    () =>
      fetchPath().then(redraw, (error) => {
        change('lightsPath', false, 'path');
        complain(error);
      }),
    120,
  );
  scroller.onscroll = redraw;
  watch(['resize'], () => {
    scroller.scrollTop = 0;
    revealCursor();
    redraw();
  });
  new ResizeObserver(() => announce('resize')).observe(scroller);
  loadOverview().catch(complain);
}
