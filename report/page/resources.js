// Granted against used: what the machines have, what the job was given, what the model gives, what it used.
import { el, indexes, largest } from './dom.js';
import { bytes, counted, fixed, known, percent, rounded } from './format.js';
import { memoryCard } from './memory_chart.js';
import { nodeTable } from './node_table.js';
import { bar, card, copyable, facts, note, section } from './widgets.js';

/** @typedef {import('./run.js').Run} Run */
/** @typedef {{[Key in keyof ResourceRow]: ResourceRow[Key] extends number ? Key : never}[keyof ResourceRow]} ResourceKey */
/**
 * @typedef {object} Resource
 * @property {string} name
 * @property {(value: number) => string} show
 * @property {'cpu_source' | 'memory_source'} [source]
 * @property {[string, ResourceKey, string][]} amounts Each one's title, column and bar.
 */

/** @type {Resource[]} */
const RESOURCES = [
  {
    name: 'CPUs',
    show: (value) => (Number.isInteger(value) ? fixed(value) : fixed(value, value < 100 ? 1 : 0)),
    source: 'cpu_source',
    amounts: [
      ['Machine', 'machine_cpus', 'neutral'],
      ['Granted', 'granted_cpus', 'neutral'],
      ['Model', 'model_procs', 'model'],
      ['Busy', 'busy_cores', 'useful'],
      ['Useful', 'useful_cores', 'useful'],
    ],
  },
  {
    name: 'Memory',
    show: bytes,
    source: 'memory_source',
    amounts: [
      ['Machine', 'machine_memory_bytes', 'neutral'],
      ['Granted', 'granted_memory_bytes', 'neutral'],
      ['Model', 'model_memory_bytes', 'model'],
      ['Peak', 'used_memory_bytes', 'useful'],
    ],
  },
  {
    name: 'Disk',
    show: bytes,
    amounts: [
      ['Size', 'disk_bytes', 'neutral'],
      ['Free', 'disk_free_bytes', 'neutral'],
      ['Model', 'model_disk_bytes', 'model'],
      ['Written', 'written_bytes', 'useful'],
    ],
  },
];

/** @param {Resource} resource @param {ResourceRow} total */
function resourceBars({ name, show, source, amounts }, total) {
  const most = largest(amounts.map(([, key]) => total[key]));
  const limit = source && total[source];
  const origin =
    limit && ({ machine: 'the whole machine', slurm: 'set by Slurm' }[limit] ?? `set by the ${limit}`);
  return el(
    'div.stack',
    el('h4', name, origin && el('span.quiet', ` · ${origin}`)),
    el(
      'div.amounts',
      amounts.map(([title, key, kind]) => [
        el('span.quiet', title),
        el('span', show(total[key])),
        bar([kind, total[key] / most]),
      ]),
    ),
  );
}

/** @param {Run} run */
function resourceTable(run) {
  const total = run.nodes.length;
  const columns = RESOURCES.flatMap(({ name, show, amounts }) =>
    amounts.map(([title, key]) => ({
      group: name,
      title,
      cell: (/** @type {number} */ node) => show(run.resources.of[key][node]),
    })),
  );
  return nodeTable(
    run,
    'Resources by node',
    [{ title: 'Node', kind: 'text', cell: (node) => run.nodes.of.host[node] ?? 'All nodes' }, ...columns],
    [total, ...indexes(total)],
  );
}

/** @param {Resources} resources */
function modelWords({ model, no_model }) {
  if (!model) return `Not replayed: ${no_model}`;
  if (!model.procs) return 'Nothing: the requirements do not fit on these nodes';
  const worker = model.procs > 1 ? `, ${bytes(model.worker_memory_bytes)} a worker` : '';
  const needs = model.measured ? 'the measured peaks' : 'the requirements file';
  return `${counted(model.procs, 'process', 'processes')}: ${bytes(model.master_memory_bytes)} for the master${worker}, from ${needs}`;
}

/** @param {Run} run */
function adviceCard(run) {
  const { resources } = run.data;
  const { model, request } = resources;
  const hours = resources.granted_core_hours;
  /** @param {number | null} part */
  const ofHours = (part) =>
    known(part) && hours && `${rounded(part)} of ${rounded(hours)} core-hours (${percent(part / hours)})`;
  return card(
    'What to ask for next time',
    null,
    facts(
      [
        ['Granted but unused', ofHours(resources.unused_core_hours) || null],
        ['Busy but only waiting', ofHours(resources.waiting_core_hours) || null],
        [
          'Ranks that would fit',
          [
            known(resources.ranks_fit_cpus) && `${fixed(resources.ranks_fit_cpus)} by CPUs`,
            known(resources.ranks_fit_memory) && `${fixed(resources.ranks_fit_memory)} by memory`,
          ]
            .filter(Boolean)
            .join(', '),
        ],
        [
          'Peak, shared pages divided',
          [
            known(resources.master_peak_bytes) && `${bytes(resources.master_peak_bytes)} on rank 0`,
            known(resources.worker_peak_bytes) &&
              `${bytes(resources.worker_peak_bytes)} on the largest worker`,
          ]
            .filter(Boolean)
            .join(', '),
        ],
        ['The model grants', modelWords(resources)],
        ['Ranks over that grant', model?.over_grant],
      ],
      'listed',
    ),
    request &&
      el(
        'p',
        `${counted(request.nodes, 'node')} with ${counted(request.ranks_per_node, 'rank')} of ${counted(request.cpus_per_rank, 'CPU')} and ${bytes(request.memory_per_node_bytes)} a node, for ${counted(request.time_limit_s / 60, 'minute')}, would hold this job with a margin.`,
      ),
    request?.sbatch && copyable(request.sbatch.trimEnd()),
    resources.no_request && note(`No request is advised: ${resources.no_request}.`),
  );
}

/** @param {Run} run */
export function resourcesSection(run) {
  const total = run.resources.row(run.nodes.length);
  const recorded = RESOURCES.some(({ amounts }) =>
    amounts.some(([, key]) => run.resources.of[key].some(known)),
  );
  if (!recorded)
    return section('resources', 'Granted against used', note('No grants, CPU use or memory were recorded.'));
  return section(
    'resources',
    'Granted against used',
    card(
      '',
      null,
      el(
        'div.triple',
        RESOURCES.map((resource) => resourceBars(resource, total)),
      ),
      run.nodes.length > 1 && resourceTable(run),
      note(
        'Model is what the allocation model would grant on these nodes; under CPUs it counts processes. Busy includes spinning while waiting, and useful does not.',
        run.data.resources.disk_shared && ' The nodes seem to share one file system, which counts once.',
      ),
    ),
    el('div.pair', memoryCard(run), adviceCard(run)),
  );
}
