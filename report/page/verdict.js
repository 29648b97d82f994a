// The top of a report: what kind of run it was, how well it went, and what to change.
import { el } from './dom.js';
import { findingCards, findingTitle } from './findings.js';
import { activityWords } from './details.js';
import { bytes, counted, duration, fixed, known, percent, seconds, utcTime } from './format.js';
import { plainTable } from './table.js';
import { badge, banner, bar, card, code, legend, note, section, tile } from './widgets.js';

/** @typedef {import('./run.js').Run} Run */

const STATUS_ROWS = 12;

/** @param {Run} run */
export function reportTitle({ data }) {
  return data.run.program ?? data.run.path?.split('/').pop() ?? 'Run';
}

/** @param {ReportData} data */
function stateBanners({ run, status }) {
  const missing =
    status.missing_ranks > 0 &&
    ` ${counted(status.missing_ranks, 'rank')} of ${fixed(run.ranks)} left no record: ${status.missing_rank_list}.`;
  return [
    run.state === 'incomplete' &&
      banner('This run is incomplete.', 'The figures cover only what was recorded.', missing),
    run.state === 'running' &&
      banner(
        'This job was still running.',
        'The page shows its last snapshot and does not refresh.',
        missing,
      ),
    run.source === 'topology-table' &&
      banner(
        'This run was imported',
        'from a topology table, which has CPU times but no ranks, MPI times or bindings.',
      ),
    run.source === 'placement-log' &&
      banner('This run was imported', 'from job output, which tells where ranks ran but holds no times.'),
  ];
}

/** @param {Run} run */
export function reportLead({ data }) {
  const { ranks, nodes, elapsed_s, started_at, mpi_library } = data.run;
  const members =
    data.run.source === 'topology-table' ? counted(ranks, 'process', 'processes') : counted(ranks, 'rank');
  const size = `${members} on ${counted(nodes, 'node')}`;
  const parts = [
    size,
    known(elapsed_s) && duration(elapsed_s),
    mpi_library?.split(',')[0],
    utcTime(started_at),
  ];
  return [el('p.quiet', parts.filter(Boolean).join(' · ')), ...stateBanners(data)];
}

/** Causes outrank efficiencies: ranks that share a CPU look perfectly balanced. @param {ReportData} data */
function headline({ run, balance, findings }) {
  const [first, ...others] = findings.filter(
    ({ severity, explained_by }) => severity !== 'note' && !explained_by,
  );
  if (first) {
    const cost = first.cost_share
      ? `, which costs about ${percent(first.cost_share)} of the ${first.cost_s ? 'time' : 'grant'}`
      : '';
    return `${findingTitle(first.id)}${cost}.${others.length ? ` ${counted(others.length, 'other finding needs', 'other findings need')} attention.` : ''}`;
  }
  if (!known(balance.parallel_efficiency)) return 'This run holds too little to judge its efficiency.';
  if (balance.too_short) return 'This run is too short to judge: under one second.';
  const efficiency = balance.openmp?.hybrid_efficiency ?? balance.parallel_efficiency;
  return `${percent(efficiency)} of the time went to useful work${run.state === 'finished' ? ', and nothing draws a warning' : ' so far'}.`;
}

/** The three shares add up to the whole run. @param {Balance} balance */
function timeSplit({ parallel_efficiency: useful, communication_efficiency: busiest }) {
  if (!known(useful) || !known(busiest)) return null;
  return el(
    'div.stack.split',
    bar(['useful', useful], ['mpi', busiest - useful], ['transfer', 1 - busiest]),
    legend(
      ['useful', `Outside MPI ${percent(useful)}`],
      ['mpi', `Waiting for the slowest rank ${percent(busiest - useful)}`],
      ['transfer', `Communicating ${percent(1 - busiest)}`],
    ),
  );
}

/** @param {Balance} balance */
function efficiencyTiles(balance) {
  if (!known(balance.parallel_efficiency)) return null;
  return el(
    'div.tiles',
    tile(
      'Parallel efficiency',
      percent(balance.parallel_efficiency),
      'The mean rank spent this much of the run outside MPI.',
    ),
    tile(
      'Load balance',
      percent(balance.load_balance),
      `The mean rank’s work against the slowest’s. Even work would save ${seconds(balance.saving_s)}.`,
    ),
    tile(
      'Communication efficiency',
      percent(balance.communication_efficiency),
      'The slowest rank spent this much of the run outside MPI.',
    ),
    known(balance.openmp_load_balance) &&
      tile(
        'OpenMP load balance',
        percent(balance.openmp_load_balance),
        'The mean thread’s work against the busiest’s, in parallel regions.',
      ),
  );
}

/** @param {ReportData} data */
function efficiencyCaveats({ balance, contended, waits_in_turn }) {
  return [
    (waits_in_turn || balance.timeline?.moves) &&
      note('Some of what counts as communicating is waiting, by one rank after another.'),
    contended &&
      !balance.too_short &&
      note(
        `Ranks waited for a CPU for ${percent(balance.cpu_wait_share)} of their time, which inflates both their useful and their MPI time.`,
      ),
    balance.basis === 'common-window' &&
      note(
        `Efficiencies and the heat map cover the first ${seconds(balance.elapsed_s)}, which all recorded ranks lived through.`,
      ),
    balance.basis === 'no-overlap' && note('The ranks were last seen too far apart to be compared.'),
  ];
}

/** @param {Run} run @param {StatusGroup} group */
function statusRow(run, group) {
  const list = group.rank_list ?? 'unnumbered';
  return [run.link(parseInt(list), list), group.odd && badge('warning', '▲ odd one out')];
}

/** @param {Status} status */
function memoryTrend({ memory }) {
  if (!memory?.climbing) return null;
  const limit = known(memory.full_in_s)
    ? `, and would reach its limit of ${bytes(memory.limit_bytes)} in ${duration(memory.full_in_s)}`
    : '';
  return el(
    'p',
    `Memory on ${memory.host} was at ${bytes(memory.used_bytes)} and climbing by ${bytes(memory.growth_bytes_per_s)} a second${limit}.`,
  );
}

/** @param {Run} run */
function statusCard(run) {
  const { groups } = run.data.status;
  if (run.data.run.state === 'finished' || run.data.run.source !== 'collector') return null;
  const shown = groups.filter((group, i) => i < STATUS_ROWS || group.odd);
  return card(
    'What the ranks were doing when last seen',
    null,
    plainTable(
      [
        { title: 'Ranks', kind: 'prose', cell: (group) => statusRow(run, group) },
        { title: 'Count', cell: ({ count }) => fixed(count) },
        {
          title: 'Doing',
          kind: 'prose',
          cell: (group) => [activityWords(run, group), group.gone && badge('note', 'now gone')],
        },
        {
          title: 'For',
          cell: ({ shortest_s, longest_s }) =>
            known(longest_s) && [...new Set([shortest_s, longest_s].map(seconds))].join(' to '),
        },
      ],
      shown,
    ),
    memoryTrend(run.data.status),
    shown.length < groups.length &&
      note(
        `${counted(groups.length - shown.length, 'smaller group')} not shown; `,
        code('rankscope status'),
        ' lists them.',
      ),
  );
}

/** @param {Run} run */
export function verdictSection(run) {
  const { data } = run;
  return section(
    'verdict',
    'Verdict',
    card(
      '',
      null,
      el('p.headline', headline(data)),
      timeSplit(data.balance),
      efficiencyTiles(data.balance),
      efficiencyCaveats(data),
    ),
    statusCard(run),
    findingCards(data.findings),
  );
}
