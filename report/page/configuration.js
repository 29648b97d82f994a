// How the job was launched, and what its counters read.
import { el } from './dom.js';
import { capitalized, fixed, known, utcTime } from './format.js';
import { plainTable } from './table.js';
import { card, code, facts, note, section } from './widgets.js';

/** @typedef {import('./run.js').Run} Run */

/** @param {Run} run */
function slowCause(run) {
  const { slow_cause, work_ratio, speed_ratio } = run.data.counters;
  const words = {
    'more-work': `did more work: ${fixed(work_ratio, 2)} times the instructions of a typical rank.`,
    'ran-slower': `ran slower: ${fixed(speed_ratio, 2)} times the instructions a second of a typical rank.`,
    'lacked-cpu': 'was ready to run, but its CPU was taken.',
  }[slow_cause ?? ''];
  return words && el('p', 'The slowest, ', run.link(run.data.balance.slowest_rank), `, ${words}`);
}

/** @param {Run} run */
function countersCard(run) {
  const { events, ipc, min_ipc, max_ipc } = run.data.counters;
  const read = events.filter(({ total }) => known(total));
  const refused = events.filter(({ refusal }) => refusal);
  if (!read.length && !refused.some(({ requested }) => requested)) return null;
  return card(
    'Counters',
    'Counts include the spinning of a rank that waits.',
    known(ipc) &&
      el(
        'p',
        `${fixed(ipc, 2)} instructions a cycle; ranks range from ${fixed(min_ipc, 2)} to ${fixed(max_ipc, 2)}.`,
      ),
    slowCause(run),
    read.length > 0 &&
      plainTable(
        [
          { title: 'Event', kind: 'text', cell: ({ name }) => name },
          { title: 'Total', cell: ({ total }) => fixed(total) },
          { group: 'A rank', title: 'Least', cell: ({ min }) => fixed(min) },
          { group: 'A rank', title: 'Mean', cell: ({ mean }) => fixed(mean) },
          { group: 'A rank', title: 'Most', cell: ({ max }) => fixed(max) },
          { group: 'A rank', title: 'Most on', cell: ({ max_rank }) => run.link(max_rank) },
        ],
        read,
      ),
    refused.map(({ name, refusal }) => note(code(name), ` was not counted: ${refusal}`)),
  );
}

/** @param {Run} run */
export function configurationSection(run) {
  const launch = run.data.run;
  const settings = Object.entries(launch.settings);
  return section(
    'configuration',
    'Configuration',
    el(
      'div.pair',
      card(
        'Launch',
        null,
        facts(
          [
            ['Command', code(launch.command)],
            ['Launched with', code(launch.launcher_command)],
            ['Launcher', launch.launcher],
            ['MPI library', launch.mpi_library],
            ['Directory', code(launch.directory)],
            ['Started', utcTime(launch.started_at)],
            ['State', capitalized(launch.state)],
            ['Written by', launch.version && `rankscope ${launch.version}`],
            ['Run file', code(launch.path)],
          ],
          'listed',
        ),
      ),
      settings.length > 0 &&
        card(
          'Environment',
          null,
          facts(
            settings.map(([name, value]) => [name, code(value)]),
            'listed.settings',
          ),
        ),
    ),
    countersCard(run),
  );
}
