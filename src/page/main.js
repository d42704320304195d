// Starts the page's parts, and looks out for other people's changes.
import { startControls } from './controls.js';
import { startDetails } from './details.js';
import { startGestures } from './gestures.js';
import { startHeader } from './header.js';
import { startKeys } from './keys.js';
import { startLink } from './link.js';
import { showProgress } from './loading.js';
import { loadBookmarks } from './panel_bookmarks.js';
import { startPanels } from './panels.js';
import { loadRows } from './rows.js';
import { isServed, stamp } from './source.js';
import { complain, say } from './status.js';
import { startTimeline } from './timeline.js';
import { announce, change, view, watch } from './view.js';

const POLL_MS = 1000;

/** @param {unknown} last the stamp before, or null after a failure */
async function poll(last) {
  const now = await stamp().catch(complain);
  if (now && last === null) say();
  if (now && now.stamp !== last) announce('session');
  if (now) change('marker', now.marker, 'steps');
  showProgress(now?.calls ?? {});
  setTimeout(poll, POLL_MS, now?.stamp ?? null);
}

async function start() {
  const session = await stamp();
  const hasRows = session.has_timeline && (await loadRows());
  view.marker = session.marker;
  document.body.classList.toggle('no-timeline', !hasRows);
  startControls();
  startHeader(session.title, hasRows);
  startPanels(session.has_timeline);
  startKeys(hasRows);
  if (hasRows) {
    startDetails();
    startTimeline();
    startGestures();
  }
  if (isServed) setTimeout(poll, POLL_MS, session.stamp);
  await startLink(hasRows);
  watch(['session'], () => loadBookmarks().catch(complain));
  await loadBookmarks();
}

start().catch(complain);
