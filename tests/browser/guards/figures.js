// The figures of the page's tables are those of the JSON.
import { shows, tables } from '../harness.js';

const TIMES = { 'Per rank': 'mean_s', Least: 'min_s', Most: 'max_s', Share: 'share' };

/** A section's first table, its rows in the JSON, and their keys by the columns' titles. */
const TABLES = [
  ['#calls', (json) => json.balance?.calls, { ...TIMES, Calls: 'count', Payload: 'bytes' }],
  ['#functions', (json) => json.run && json.functions, TIMES],
  [
    '#sites',
    (json) => json.sites,
    { 'Per rank': 'mean_s', Most: 'max_s', Calls: 'count', Waiting: 'wait_s' },
  ],
  ['#verdict', (json) => json.caveats && json.runs, { Elapsed: 'elapsed_s', 'Speed-up over #1': 'speedup' }],
  [
    '#scaling',
    (json) => json.scaling,
    { Cores: 'cores', Efficiency: 'efficiency', 'Over the size before': 'step_speedup' },
  ],
  [
    '#hosts',
    (json) => json.hosts,
    { 'Slots used': 'procs', Memory: 'memory_bytes', 'Memory taken': 'committed_memory_bytes' },
  ],
  [':is(#rows, #jobs)', (json) => json.rows, { Wasted: 'wasted_core_hours' }],
];

/** `checked` counts the figures, so that a caller can tell a page with none. */
export async function figureFaults(page, json) {
  const result = { checked: 0, faults: [] };
  // A column with no known figure is left out.
  const check = (name, text = '–', value) => {
    result.checked++;
    if (value === null ? text !== '–' : !shows(text, value))
      result.faults.push(`${name}: "${text}" is not ${value}`);
  };
  for (const [section, rowsOf, keys] of TABLES) {
    const [shown = []] = await tables(page, section);
    (rowsOf(json) ?? []).slice(0, shown.length).forEach((row, i) => {
      for (const title of Object.keys(keys).filter((known) => known in shown[i]))
        check(`${section}, row ${i + 1}, ${title}`, shown[i][title], row[keys[title]]);
    });
  }
  const compared = (await tables(page, ':is(#changes, #rest, #unknown)')).flat();
  for (const { key, label, values, unit } of json.figures ?? []) {
    const row = compared.find((cells) => cells[''] === `  ${label}`);
    if (row && unit !== 'text') values.forEach((value, run) => check(key, row[`#${run + 1}`], value));
  }
  const headline = await page.textContent('.headline');
  if (
    headline.replaceAll('`', '') !== (json.verdict?.headline ?? json.summary ?? headline).replaceAll('`', '')
  )
    result.faults.push(`the headline is "${headline}"`);
  return result;
}
