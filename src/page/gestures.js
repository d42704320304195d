// The wheel, the trackpad, the mouse and fingers on the timeline.
import { byId } from './dom.js';
import { duration } from './format.js';
import { steps } from './header.js';
import { hideHover, hoverInLanes, showHover, startHover } from './hover.js';
import { OVERVIEW_HEIGHT, barWidth } from './paint_ruler.js';
import { take, visitStep } from './place.js';
import { toggleLane } from './rows.js';
import { complain } from './status.js';
import { locate, stripWidth } from './timeline.js';
import { centre, pan, point, view, zoom } from './view.js';

const PIXELS_PER_LINE = 30;
const LEAST_DRAG = 4;

/** A trackpad's pinch arrives as a wheel with Ctrl. @param {WheelEvent} event */
function turnWheel(event) {
  const { share, time } = locate(event);
  const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? PIXELS_PER_LINE : 1));
  if (share < 0) return;
  event.preventDefault();
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) pan((across || down) / stripWidth());
  else zoom(Math.exp(down * (event.ctrlKey ? 0.01 : 0.002)), time);
}

/** @param {MouseEvent} event */
function click(event) {
  const { share, time, row, piece } = locate(event);
  if (!row) return;
  view.row = row.row;
  if (share >= 0) point(time, piece && piece[2] >= 0 ? { file: row.file, id: piece[2] } : null);
  else if (row.isOpen !== undefined) toggleLane('toggled', row.lane);
}

/** @param {PointerEvent} event */
function pointInRuler(event) {
  const { share, time } = locate(event);
  const isInWhole = event.offsetY < OVERVIEW_HEIGHT;
  const step =
    isInWhole && steps.length > 1 && steps[Math.floor((share * stripWidth()) / barWidth(steps, stripWidth()))];
  if (step) showHover(event, () => [`${step.name} · ${duration(step.time_ns)}`]);
  else hideHover();
  if (!event.buttons || share < 0) return;
  if (step && event.type === 'pointerdown') visitStep(step.iteration);
  else if (!isInWhole) point(time);
  else if (steps.length < 2) centre(view.bounds.start + share * (view.bounds.end - view.bounds.start));
}

export function startGestures() {
  const lanes = byId('lanes');
  /** Where each that is down was last. @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travelled = 0;
  byId('timeline').addEventListener('wheel', turnWheel, { passive: false });
  byId('ruler').onpointerdown = byId('ruler').onpointermove = pointInRuler;
  lanes.onpointerdown = (event) => {
    if (event.button) return;
    lanes.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    travelled = pointers.size > 1 ? Infinity : 0;
  };
  lanes.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) hoverInLanes(event);
    if (!last) return;
    const other = [...pointers.values()].find((each) => each !== last);
    pointers.set(event.pointerId, event);
    travelled += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    if (other) {
      const [before, after] = [last, event].map((each) => Math.max(Math.abs(each.clientX - other.clientX), 20));
      zoom(before / after, locate(other).time);
    } else {
      pan((last.clientX - event.clientX) / stripWidth());
      byId('scroller').scrollTop += last.clientY - event.clientY;
    }
  };
  lanes.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travelled < LEAST_DRAG) click(event);
  };
  lanes.onpointercancel = (event) => pointers.delete(event.pointerId);
  lanes.ondblclick = () => view.selected && take('fit-selection').catch(complain);
  startHover();
}
