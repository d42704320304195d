// Starts the page's parts, keeps its header, and looks out for other people's changes.
import { startDetails } from './details.js';
import { byId } from './dom.js';
import { duration, moment } from './format.js';
import { startGestures } from './gestures.js';
import { startKeys } from './keys.js';
import { currentLink, startLink } from './link.js';
import { loadBookmarks } from './panel_bookmarks.js';
import { startPanels } from './panels.js';
import { loadRows } from './rows.js';
import { isServed, stamp } from './source.js';
import { complain, say } from './status.js';
import { startTimeline } from './timeline.js';
import { announce, setFilter, show, view, watch, windowLength } from './view.js';

const POLL_MS = 1000;

async function copyLink() {
  history.replaceState(null, '', currentLink());
  try {
    await navigator.clipboard.writeText(location.href);
    say(isServed ? 'Copied. The link has the token, so whoever has it can use this server.' : 'Copied.');
  } catch {
    say('The address bar has the link to this view.');
  }
}

/** @param {string} title */
function startHeader(title) {
  const filter = /** @type {HTMLInputElement} */ (byId('filter'));
  document.title = `${title} · nsyscope`;
  byId('title').textContent = title;
  byId('fit').onclick = () => show(view.bounds);
  byId('link').onclick = copyLink;
  filter.hidden = !isServed;
  filter.onchange = () => {
    setFilter(filter.value.trim());
    filter.blur();
  };
  watch(['filter'], () => (filter.value = view.filter));
  watch(['window'], () => {
    const [start, end] = [view.window.start, view.window.end].map((time) => moment(time, windowLength() / 100));
    byId('window').textContent = `${start} – ${end} · ${duration(windowLength())}`;
  });
}

/** @param {unknown} last the stamp before, or null after a failure */
async function poll(last) {
  const now = await stamp().then((answer) => answer.stamp, (error) => (complain(error), null));
  if (now !== null && last === null) say();
  if (now !== null && now !== last) announce('session');
  setTimeout(poll, POLL_MS, now);
}

async function start() {
  const session = await stamp();
  const hasRows = session.has_timeline && await loadRows();
  startHeader(session.title);
  document.body.classList.toggle('no-timeline', !hasRows);
  startPanels(session.has_timeline);
  startDetails();
  startKeys();
  if (hasRows) {
    startTimeline();
    startGestures();
    say();
  }
  startLink();
  watch(['session'], () => loadBookmarks().catch(complain));
  await loadBookmarks();
  if (isServed) setTimeout(poll, POLL_MS, session.stamp);
}

start().catch(complain);
