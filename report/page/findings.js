// Findings as cards, with their fixes ready to copy.
import { el } from './dom.js';
import { capitalized, duration, fixed, known, percent } from './format.js';
import { badge, code, copyable } from './widgets.js';

/** @type {Record<string, string>} */
const FINDING_TITLES = {
  'ranks-share-cpu': 'Ranks share CPUs',
  'threads-share-cpu': 'Threads share CPUs',
  'smt-sharing': 'Cores are shared while others sit idle',
  'idle-cpus': 'CPUs sit idle',
  unbound: 'Ranks are not bound to CPUs',
  'numa-span': 'Ranks span NUMA domains',
  'cpu-quota': 'A CPU quota throttles the job',
  'cpu-contention': 'Other processes take the CPUs',
  'openmp-serial': 'OpenMP threads wait for serial code',
  'openmp-overhead': 'OpenMP threads lose time to synchronization',
  'uneven-nodes': 'Nodes carry unequal loads',
  'load-imbalance': 'Work is uneven between ranks',
  'openmp-imbalance': 'Work is uneven between OpenMP threads',
  'serial-rank': 'Every rank waits for one',
  'slow-node': 'A node is slow',
  'communication-bound': 'Communication takes much of the time',
  'off-node-traffic': 'Traffic leaves the node needlessly',
  'memory-near-limit': 'Memory is near its limit',
  'memory-overrequested': 'Far more memory was requested than used',
  singletons: 'The ranks ran as separate jobs',
  'missing-ranks': 'Some ranks left no record',
  'incomplete-run': 'The job did not finish',
  'imported-run': 'An import tells little about balance',
  'too-short': 'Too short to judge',
  'uncertain-polling': 'Polling blurs work and waiting',
  'counters-refused': 'Some counters were refused',
};

/** @param {string} id */
export function findingTitle(id) {
  return FINDING_TITLES[id] ?? capitalized(id.replaceAll('-', ' '));
}

/** @param {Finding} finding */
function findingCost({ cost_share, cost_s, cost_core_hours }) {
  const amounts = [
    cost_s && duration(cost_s),
    known(cost_core_hours) &&
      cost_core_hours >= 0.1 &&
      `${fixed(cost_core_hours, cost_core_hours < 100 ? 1 : 0)} core-hours`,
  ].filter(Boolean);
  if (!cost_share) return null;
  return el(
    'span.quiet',
    `Costs about ${percent(cost_share)}${amounts.length ? ` (${amounts.join(', ')})` : ''}`,
  );
}

/** Findings set flags and commands in backticks. @param {string} text */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? code(piece) : piece));
}

/** @param {Finding} finding */
function findingHeading(finding) {
  return [
    badge(finding.severity),
    el('h3', findingTitle(finding.id)),
    findingCost(finding),
    el('span.quiet', code(finding.id)),
  ];
}

/** @param {Finding} finding */
function findingBody({ message, fix, launch_line }) {
  return [
    el('p', withCode(message)),
    fix && el('p', el('strong', 'Fix: '), withCode(fix)),
    launch_line && copyable(launch_line),
  ];
}

/** @param {Finding} finding */
function foldedFinding(finding) {
  return el(
    'details.folded',
    el('summary.toolbar', findingHeading(finding)),
    el('div.stack', findingBody(finding)),
  );
}

/** @param {Finding} finding @param {Finding[]} symptoms */
function findingCard(finding, symptoms) {
  return el(
    `div.card.finding.${finding.severity}`,
    el('div.toolbar', findingHeading(finding)),
    findingBody(finding),
    symptoms.length > 0 && el('p.note.symptoms', 'Probably symptoms, so look at them again after this fix:'),
    symptoms.map(foldedFinding),
  );
}

/**
 * A card for each cause, with its symptoms folded inside. Notes are folded too, if anything is more pressing.
 * @param {Finding[]} findings Symptoms follow their cause.
 */
export function findingCards(findings) {
  /** @type {Finding[][]} */
  const families = [];
  for (const finding of findings) {
    if (finding.explained_by && families.length) families[families.length - 1].push(finding);
    else families.push([finding]);
  }
  const pressing = families.filter((family) => family.some(({ severity }) => severity !== 'note'));
  const open = pressing.length ? pressing : families;
  const notes = families.filter((family) => !open.includes(family)).flat();
  return [
    ...open.map(([cause, ...symptoms]) => findingCard(cause, symptoms)),
    notes.length > 0 && el('div.card.finding.notes', notes.map(foldedFinding)),
  ];
}
