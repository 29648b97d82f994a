// Findings as cards, with their fixes ready to copy.
import { el } from './dom.js';
import { capitalized, duration, known, percent, rounded } from './format.js';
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
};

/** @param {string} id */
export function findingTitle(id) {
  return FINDING_TITLES[id] ?? capitalized(id.replaceAll('-', ' '));
}

/** @param {Finding} finding */
function findingCost({ cost_share, cost_s, cost_core_hours }) {
  const amounts = [
    cost_s && duration(cost_s),
    known(cost_core_hours) && cost_core_hours >= 0.1 && `${rounded(cost_core_hours)} core-hours`,
  ].filter(Boolean);
  if (!cost_share) return null;
  return el(
    'span.quiet',
    `Costs about ${percent(cost_share)}${amounts.length ? ` (${amounts.join(', ')})` : ''}`,
  );
}

/** @param {Finding} finding */
export function findingCard(finding) {
  const { id, severity, message, fix, launch_line, explained_by } = finding;
  return el(
    `div.card.finding.${severity}.${explained_by ? 'symptom' : ''}`,
    el(
      'div.toolbar',
      badge(severity),
      el('h3', findingTitle(id)),
      findingCost(finding),
      el('span.quiet', code(id)),
    ),
    el('p', message),
    explained_by && el('p.quiet', `Probably a symptom of “${findingTitle(explained_by)}”: fix that first.`),
    fix && el('p', el('strong', 'Fix: '), fix),
    launch_line && copyable(launch_line),
  );
}
