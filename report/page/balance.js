// Load balance: ranks against each other, threads within them, and the MPI calls that took the time.
import { el } from './dom.js';
import { bytes, counted, fixed, known, percent, seconds } from './format.js';
import { rankChartsCard } from './rank_charts.js';
import { NONE } from './run.js';
import { plainTable } from './table.js';
import { card, measured, note, section, tile } from './widgets.js';

/** @typedef {import('./run.js').Run} Run */

const CALLS_AT_FIRST = 10;

/** @param {Run} run @param {CallTotal[]} calls */
function callTable(run, calls) {
  /** @param {string} name */
  const ownTime = (name) => {
    if (!run.details.rowsOf(run.selected).length) return null;
    return run.calls.rowsOf(run.selected).find(({ call }) => run.data.call_names[call] === name)?.time_s ?? 0;
  };
  /** @type {import('./table.js').Column<CallTotal>[]} */
  const own =
    run.selected === NONE
      ? []
      : [
          {
            group: 'Time a rank',
            title: run.name(run.selected),
            cell: ({ name }) => el('strong', seconds(ownTime(name))),
          },
        ];
  return plainTable(
    [
      { title: 'Call', kind: 'text', cell: ({ name }) => name },
      {
        title: 'Share of MPI time',
        kind: 'wide',
        cell: ({ share }) => measured(percent(share), ['mpi', share ?? 0]),
      },
      ...own,
      { group: 'Time a rank', title: 'Least', cell: ({ min_s }) => seconds(min_s) },
      { group: 'Time a rank', title: 'Mean', cell: ({ mean_s }) => seconds(mean_s) },
      { group: 'Time a rank', title: 'Most', cell: ({ max_s }) => seconds(max_s) },
      { group: 'Time a rank', title: 'Most on', cell: ({ max_rank }) => run.link(max_rank) },
      { group: 'All ranks', title: 'Calls', cell: ({ count }) => fixed(count) },
      { group: 'All ranks', title: 'Payload', cell: (call) => call.bytes !== 0 && bytes(call.bytes) },
    ],
    calls,
  );
}

/** @param {Run} run */
function callsCard(run) {
  const { calls } = run.data.balance;
  if (!calls.length) return null;
  const holder = el('div');
  const more = el('div');
  run.watch(() => {
    holder.replaceChildren(callTable(run, calls.slice(0, CALLS_AT_FIRST)));
    more.replaceChildren(callTable(run, calls.slice(CALLS_AT_FIRST)));
  });
  return card(
    'Costliest MPI calls',
    'A wide gap between least and most usually means waiting, not a slow network. A message’s payload counts at its sender.',
    holder,
    calls.length > CALLS_AT_FIRST &&
      el('details.screen', el('summary', counted(calls.length - CALLS_AT_FIRST, 'more call')), more),
  );
}

/** @param {Balance} balance */
function openmpCard({ openmp }) {
  if (!openmp) return null;
  if (!known(openmp.hybrid_efficiency))
    return card(
      'OpenMP',
      'Teams were nested, replaced or led by other threads, so their time cannot be split into factors.',
    );
  return card(
    'MPI and OpenMP together',
    'These count every thread’s time. The first is the product of the other four.',
    el(
      'div.tiles',
      tile('Hybrid efficiency', percent(openmp.hybrid_efficiency), 'Thread time that was work.'),
      tile('MPI', percent(openmp.mpi_efficiency), 'Left after time in MPI.'),
      tile('Serial code', percent(openmp.serial_efficiency), 'Left after code outside parallel regions.'),
      tile(
        'Thread balance',
        percent(openmp.imbalance_efficiency),
        'Left after waiting for the busiest thread.',
      ),
      tile('Synchronization', percent(openmp.sync_efficiency), 'Left after barriers and locks.'),
    ),
  );
}

/** @param {Run} run */
export function balanceSection(run) {
  const { balance } = run.data;
  return section(
    'balance',
    'Load balance',
    rankChartsCard(run) ?? note('No times were recorded.'),
    balance.timeline?.moves &&
      note(
        `The busiest rank changes over time. That costs ${seconds(balance.timeline.moving_s)}, which the whole-run figures count as communication.`,
      ),
    openmpCard(balance),
    callsCard(run),
  );
}
