// The page of `rankscope plan`: what the allocation model grants a scenario.
import { el } from './dom.js';
import { bytes, capitalized, counted, fixed, rounded } from './format.js';
import { showPage } from './frame.js';
import { LongTable, plainTable } from './table.js';
import { badge, card, facts, measured, section, tile } from './widgets.js';

const NEED_TITLES = /** @type {const} */ ([
  ['master', 'The master'],
  ['worker', 'Each worker'],
  ['shared', 'Shared, a copy a process'],
  ['global', 'Global, divided among workers'],
  ['master_startup', 'The master at start-up'],
  ['worker_startup', 'Each worker at start-up'],
]);

/** @param {PlanData} plan */
function planTiles(plan) {
  if (plan.missing)
    return tile(
      `Missing ${plan.missing.resource}`,
      bytes(plan.missing.bytes),
      'On the master’s host, with the model’s margin.',
    );
  /** @param {number | null} disk */
  const withDisk = (disk) => (disk ? `of memory, and ${bytes(disk)} of disk` : 'of memory');
  return [
    tile('Processes', fixed(plan.procs), `of ${counted(plan.slots, 'slot')}`),
    tile('Hosts', fixed(plan.hosts_used), `of ${fixed(plan.hosts.length)}`),
    tile('The master gets', bytes(plan.master_memory_bytes), withDisk(plan.master_disk_bytes)),
    plan.mode === 'parallel' &&
      tile('Each worker gets', bytes(plan.worker_memory_bytes), withDisk(plan.worker_disk_bytes)),
    Boolean(plan.shared_memory_bytes || plan.shared_disk_bytes) &&
      tile('Each shared copy gets', bytes(plan.shared_memory_bytes), withDisk(plan.shared_disk_bytes)),
  ];
}

/** @param {PlanHost[]} hosts @param {'memory' | 'disk'} resource @returns {import('./table.js').Column<PlanHost>[]} */
function resourceColumns(hosts, resource) {
  const [size, available, committed] = /** @type {const} */ ([
    `${resource}_bytes`,
    `available_${resource}_bytes`,
    `committed_${resource}_bytes`,
  ]);

  const group = capitalized(resource);
  if (!hosts.some((host) => host[size])) return [];
  return [
    { group, title: 'Physical', cell: (host) => bytes(host[size]) },
    { group, title: 'Available', cell: (host) => bytes(host[available]) },
    {
      group,
      title: 'Granted',
      kind: 'wide',
      cell: (host) => measured(bytes(host[committed]), ['useful', host[committed] / host[available]]),
    },
  ];
}

/** @param {PlanHost[]} hosts */
function planHosts(hosts) {
  /** @type {import('./table.js').Column<PlanHost>[]} */
  const columns = [
    { title: 'Host', kind: 'text', cell: ({ name, master }) => [name, master && badge('note', 'master')] },
    {
      title: 'Processes',
      kind: 'wide',
      cell: ({ procs, slots }) => measured(`${fixed(procs)} of ${fixed(slots)}`, ['useful', procs / slots]),
    },
    {
      title: 'Could hold',
      kind: 'text',
      cell: ({ capacity, limited_by }) => [fixed(capacity), el('span.quiet', ` by ${limited_by}`)],
    },
    ...resourceColumns(hosts, 'memory'),
    ...resourceColumns(hosts, 'disk'),
  ];
  const table = new LongTable('Hosts', columns, (element, { procs }) =>
    element.classList.toggle('faint', !procs),
  );
  return card(
    '',
    'A bar is the share of the host’s slots, or of what it has available, that the plan takes. Overheads are included.',
    table.show(hosts).element,
  );
}

/** @param {SizeRange} range */
function sizeRange({ min_bytes, max_bytes }) {
  if (max_bytes === null) return min_bytes ? `${bytes(min_bytes)} or more` : 'all that is left';
  return min_bytes === max_bytes ? bytes(min_bytes) : `${bytes(min_bytes)} to ${bytes(max_bytes)}`;
}

/** @param {PlanData} plan */
function planInputs({ task, limits, logical_ratio }) {
  const needs = NEED_TITLES.filter(
    ([need]) => task[need].memory.max_bytes !== 0 || task[need].disk.max_bytes !== 0,
  );
  /** @param {number | null} limit @param {(limit: number) => string} show */
  const orNone = (limit, show) => (limit === null ? 'no limit' : show(limit));
  return el(
    'div.pair',
    card(
      'What the task needs',
      null,
      plainTable(
        [
          { title: 'For', kind: 'text', cell: ([, title]) => title },
          { title: 'Memory', cell: ([need]) => sizeRange(task[need].memory) },
          { title: 'Disk', cell: ([need]) => sizeRange(task[need].disk) },
        ],
        needs,
      ),
    ),
    card(
      'Limits and policies',
      null,
      facts(
        [
          ['Processes', orNone(limits.procs, fixed)],
          ['Workers', orNone(task.max_workers, fixed)],
          ['Memory a host', orNone(limits.memory_bytes, bytes)],
          ['Disk a host', orNone(limits.disk_bytes, bytes)],
          ['Usable memory', `${rounded(100 * logical_ratio)}% of physical`],
          ['Spread over hosts', task.parallel_policy],
          ['Surplus memory', task.memory_policy],
          ['Surplus disk', task.disk_policy],
        ],
        'listed',
      ),
    ),
  );
}

/** @param {PlanData} plan */
export function showPlan(plan) {
  showPage({
    title: plan.name,
    version: plan.version,
    lead: el('p.quiet', `A plan from the allocation model for ${counted(plan.hosts.length, 'host')}`),
    sections: [
      section(
        'verdict',
        'Grant',
        card(
          '',
          null,
          el('p.headline', plan.summary),
          el('p', `Limited by ${plan.reason}`),
          el('div.tiles', planTiles(plan)),
        ),
      ),
      section('hosts', 'Hosts', planHosts(plan.hosts)),
      section('scenario', 'Scenario', planInputs(plan)),
    ],
  });
}
