// The panels that are a command's form: reports, what-if, the diff, and Nsight Compute.
import { commandForm, preset } from './command_form.js';
import { byId } from './dom.js';
import { cursorArguments, visitStep } from './place.js';
import { call } from './source.js';
import { say } from './status.js';

/** @param {HTMLElement} root */
export function reportsPanel(root) {
  return commandForm(root, {
    panel: 'reports',
    takes: ({ name }) => name.startsWith('report_'),
    chooser: (name) => (name === 'report_iterations' ? chooseStep : undefined),
  });
}

/** @param {Row} row of `report iterations` */
export function keyOfStep({ index, name }) {
  return String(index ?? name);
}

/** @param {Row} row */
export function chooseStep(row) {
  return visitStep(keyOfStep(row));
}

/** @param {HTMLElement} root */
export function whatIfPanel(root) {
  return commandForm(root, { panel: 'whatif', takes: ({ name }) => name === 'whatif', verb: 'Predict' });
}

/** Offers to halve what is under the cursor, with the factor ready to be typed over. */
export async function askWhatIf() {
  const {
    scale,
    scale_step: step,
    scale_span: span,
  } = await call('page_act', { ...cursorArguments(), show: 'details', limit: 1 });
  preset('whatif', scale ? { scale: `${scale}=0.5`, iteration: step ?? '', span } : {});
  await byId('panel-whatif').mounted;
  const field = /** @type {HTMLInputElement} */ (byId('panel-whatif').querySelector('[name=scale]'));
  field.focus();
  field.setSelectionRange(field.value.lastIndexOf('=') + 1, field.value.length);
  say('A factor of 0.5 is twice as fast, and 0 removes it; Enter predicts. Put ; between several changes.');
}

/** @param {HTMLElement} root */
export function comparePanel(root) {
  const paths = {
    type: 'array',
    title: 'after',
    description: 'the run to compare with',
    placeholder: 'A path on the server, or nothing for the last one',
  };
  return commandForm(root, {
    panel: 'compare',
    takes: ({ name }) => name === 'diff',
    verb: 'Compare',
    more: { paths },
  });
}

/** @param {number | null} launch */
export function openLaunch(launch) {
  preset('kernels', launch === null ? { command: 'ncu_summary' } : { command: 'ncu_details', launch: String(launch) });
}

/** @param {HTMLElement} root */
export function kernelsPanel(root) {
  return commandForm(root, {
    panel: 'kernels',
    takes: ({ name, writes }) => name.startsWith('ncu_') && !writes,
    shared: (name, flag) => flag === 'launch' && !['ncu_summary', 'ncu_stats'].includes(name),
    chooser: (name) => (name === 'ncu_summary' ? ({ launch }) => openLaunch(launch) : undefined),
  });
}
