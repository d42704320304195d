// The tabs below the timeline. A panel is made when it is first opened, and then kept.
import { button } from './controls.js';
import { byId, make } from './dom.js';
import { keysPanel } from './keys.js';
import { askPanel } from './panel_ask.js';
import { bookmarksPanel } from './panel_bookmarks.js';
import { comparePanel, kernelsPanel, reportsPanel, whatIfPanel } from './panel_commands.js';
import { flamePanel } from './panel_flame.js';
import { loopPanel } from './panel_loop.js';
import { ranksPanel } from './panel_ranks.js';
import { schemaPanel } from './panel_schema.js';
import { searchPanel } from './panel_search.js';
import { contrastPanel, stepsPanel } from './panel_steps.js';
import { treePanel } from './panel_tree.js';
import { isServed } from './source.js';
import { complain } from './status.js';
import { clamp, openPanel, view, watch } from './view.js';

/** `room` is how much of the timeline's a panel takes. */
let panels = [
  { name: 'tree', title: 'Tree', mount: treePanel, isStored: true },
  { name: 'steps', title: 'Steps', mount: stepsPanel },
  { name: 'contrast', title: 'Vs typical', mount: contrastPanel, room: 'tall' },
  { name: 'flame', title: 'Flame', mount: flamePanel, room: 'half' },
  { name: 'ranks', title: 'Ranks', mount: ranksPanel },
  { name: 'findings', title: 'Findings', mount: loopPanel, room: 'half', isStored: true },
  { name: 'whatif', title: 'What if', mount: whatIfPanel, room: 'half' },
  { name: 'compare', title: 'Compare', mount: comparePanel, room: 'tall' },
  { name: 'reports', title: 'Reports', mount: reportsPanel },
  { name: 'search', title: 'Search', mount: searchPanel, isStored: true },
  { name: 'bookmarks', title: 'Bookmarks', mount: bookmarksPanel, isStored: true },
  { name: 'kernels', title: 'Nsight Compute', mount: kernelsPanel, room: 'tall' },
  { name: 'schema', title: 'SQL', mount: schemaPanel },
  { name: 'ask', title: 'Ask', mount: askPanel, room: 'half' },
  { name: 'keys', title: '', mount: keysPanel, isStored: true, room: 'tall' },
].filter((panel) => isServed || panel.isStored);

function showPanel() {
  const current = panels.find(({ name }) => name === view.panel) ?? panels[0];
  view.panel = current.name;
  if (!byId(`panel-${current.name}`)) {
    const root = byId('panels').appendChild(make('div', { id: `panel-${current.name}` }));
    root.mounted = Promise.resolve(current.mount(root)).catch(complain);
  }
  for (const panel of panels) {
    byId(`tab-${panel.name}`)?.setAttribute('aria-current', String(panel === current));
    byId(`panel-${panel.name}`)?.toggleAttribute('hidden', panel !== current);
  }
  document.body.classList.remove('maximised');
  document.body.dataset.room = current.room ?? '';
}

/** @param {boolean} hasProfile false for Nsight Compute reports alone */
export function startPanels(hasProfile) {
  panels = panels.filter(({ name }) => hasProfile || name === 'kernels');
  const tabs = byId('tabs');
  tabs.append(
    ...panels
      .filter(({ title }) => title)
      .map(({ name, title }) =>
        Object.assign(
          button(title, () => openPanel(name)),
          { id: `tab-${name}` },
        ),
      ),
  );
  // The line above the tabs is the handle that divides the height.
  const handle = byId('foot');
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => {
    const height = event.clientY - byId('timeline').getBoundingClientRect().top + handle.offsetHeight / 2;
    if (handle.hasPointerCapture(event.pointerId))
      byId('timeline').style.height = `${clamp((height / innerHeight) * 100, 10, 80)}vh`;
  };
  watch(['panel'], showPanel);
}
