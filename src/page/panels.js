// The tabs below the timeline. A panel is made when it is first opened, and then kept.
import { button, byId, make } from './dom.js';
import { keysPanel } from './keys.js';
import { askPanel } from './panel_ask.js';
import { bookmarksPanel } from './panel_bookmarks.js';
import { commandsPanel } from './panel_commands.js';
import { comparePanel } from './panel_compare.js';
import { loopPanel } from './panel_loop.js';
import { schemaPanel } from './panel_schema.js';
import { searchPanel } from './panel_search.js';
import { treePanel } from './panel_tree.js';
import { isServed } from './source.js';
import { clamp, openPanel, view, watch } from './view.js';

let panels = [
  { name: 'tree', title: 'Tree', mount: treePanel, isStored: true },
  { name: 'search', title: 'Search', mount: searchPanel, isStored: true },
  { name: 'bookmarks', title: 'Bookmarks', mount: bookmarksPanel, isStored: true },
  { name: 'findings', title: 'Findings', mount: loopPanel, isStored: true },
  { name: 'compare', title: 'Compare', mount: comparePanel },
  { name: 'reports', title: 'Reports', mount: commandsPanel('report_') },
  { name: 'kernels', title: 'Nsight Compute', mount: commandsPanel('ncu_') },
  { name: 'schema', title: 'Schema', mount: schemaPanel },
  { name: 'ask', title: 'Ask', mount: askPanel },
  { name: 'keys', title: 'Keys', mount: keysPanel, isStored: true },
].filter((panel) => isServed || panel.isStored);

function showPanel() {
  const current = panels.find(({ name }) => name === view.panel) ?? panels[0];
  if (!byId(`panel-${current.name}`))
    current.mount(byId('panels').appendChild(make('div', { id: `panel-${current.name}` })));
  for (const panel of panels) {
    byId(`tab-${panel.name}`).ariaCurrent = String(panel === current);
    byId(`panel-${panel.name}`)?.toggleAttribute('hidden', panel !== current);
  }
  document.body.classList.remove('maximised');
}

/** @param {boolean} hasProfile false for Nsight Compute reports alone */
export function startPanels(hasProfile) {
  panels = panels.filter(({ name }) => hasProfile || name === 'kernels');
  const tabs = byId('tabs');
  tabs.append(...panels.map(({ name, title }) => Object.assign(button(title, () => openPanel(name)), { id: `tab-${name}` })));
  // The bar's empty part is the handle that divides the height.
  tabs.onpointerdown = (event) => event.target === tabs && tabs.setPointerCapture(event.pointerId);
  tabs.onpointermove = (event) => {
    if (!tabs.hasPointerCapture(event.pointerId)) return;
    const height = event.clientY - byId('timeline').offsetTop - tabs.offsetHeight / 2;
    byId('timeline').style.height = `${clamp((height / innerHeight) * 100, 8, 85)}vh`;
  };
  watch(['panel'], showPanel);
}
