// Placement: who ran where, the observed pattern beside the model's, and the traffic between ranks.
import { el, indexes } from './dom.js';
import { bytes, counted, DASH, known, percent } from './format.js';
import { machinesCard } from './machines.js';
import { nodeTable } from './node_table.js';
import { plainTable } from './table.js';
import { trafficCard } from './traffic.js';
import { badge, card, measured, note, section } from './widgets.js';

/** @typedef {import('./run.js').Run} Run */

/** @param {Run} run */
function patternWords({ data, nodes }) {
  const { pattern, plane_size } = data.placement;
  if (nodes.length === 1) return 'All ranks ran on one node.';
  const words =
    {
      block: 'Block: each node was filled before the next.',
      cyclic: 'Cyclic: ranks were dealt to the nodes one at a time.',
      plane: `Plane: ranks were dealt to the nodes ${plane_size} at a time.`,
    }[pattern ?? ''] ?? 'Irregular: neither block, cyclic nor plane.';
  if (!known(nodes.of.model_count[0]))
    return `${words} The model cannot be replayed while ranks are missing.`;
  const differing = nodes.of.differs.filter(Boolean).length;
  return `${words} The model gives each node an equal block, and ${differing ? `${counted(differing, 'node differs', 'nodes differ')} from it` : 'the run matches it'}.`;
}

/** @param {Run} run */
function hostTable(run) {
  const { host, model_first, model_count, differs } = run.nodes.of;
  /** @param {number} node */
  const modelRanks = (node) => {
    if (!model_count[node]) return DASH;
    return model_count[node] > 1
      ? `${model_first[node]}-${model_first[node] + model_count[node] - 1}`
      : String(model_first[node]);
  };
  return nodeTable(
    run,
    'Ranks by node',
    [
      { title: 'Node', kind: 'text', cell: (node) => host[node] },
      { title: 'Observed ranks', kind: 'text', cell: (node) => run.numbers(run.members[node], 4) },
      {
        title: 'Block model',
        kind: 'text',
        cell: (node) => [modelRanks(node), differs[node] > 0 && badge('warning', '≠ differs')],
      },
    ],
    indexes(run.nodes.length),
  );
}

/** @param {Run} run */
function offNodeTable({ data, nodes }) {
  const { total_bytes: total, observed_bytes, block_bytes, cyclic_bytes } = data.placement;
  if (!total || nodes.length === 1) return null;
  const rows = [
    { name: 'As it ran', sent: observed_bytes },
    { name: 'Replayed in blocks', sent: block_bytes },
    { name: 'Replayed cyclically', sent: cyclic_bytes },
  ];
  return plainTable(
    [
      { title: 'Traffic that leaves its node', kind: 'text', cell: ({ name }) => name },
      { title: 'Payload', cell: ({ sent }) => bytes(sent) },
      {
        title: 'Share',
        kind: 'wide',
        cell: ({ sent }) => measured(percent(Number(sent) / total), ['mpi', Number(sent) / total]),
      },
    ],
    rows.filter(({ sent }) => known(sent)),
  );
}

/** @param {Run} run */
export function placementSection(run) {
  const pattern =
    run.data.placement.pattern !== null &&
    card('Observed against the model', patternWords(run), hostTable(run), offNodeTable(run));
  const traffic = trafficCard(run);
  return section(
    'placement',
    'Placement',
    machinesCard(run) ?? note(`No CPU bindings${pattern ? '' : ' or ranks'} were recorded.`),
    (pattern || traffic) && el('div.pair', pattern, traffic),
  );
}
