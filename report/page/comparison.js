// The page of `rankscope compare`: what changed from the first run.
import { button, el, fill, having, largest } from './dom.js';
import { findingTitle, withCode } from './findings.js';
import { bytes, counted, DASH, fixed, known, percent, rounded, seconds } from './format.js';
import { showPage } from './frame.js';
import { scalingSection } from './scaling.js';
import { plainTable } from './table.js';
import { badge, banner, card, code, measured, note, section } from './widgets.js';

/** @type {Record<string, string>} */
const FIGURE_SECTIONS = {
  launch: 'Launch',
  settings: 'Environment',
  placement: 'Placement',
  balance: 'Balance',
  calls: 'MPI calls, time a rank',
  memory: 'Memory',
};
/** @type {Record<string, (value: number) => string>} */
const FIGURE_UNITS = { count: rounded, seconds, bytes, share: percent };
/** Each fate's badge and words. @type {Record<string, [string, string]>} */
const FATES = {
  gone: ['good', '✓ gone'],
  new: ['critical', 'new'],
  kept: ['warning', 'still there'],
  between: ['note', 'only in between'],
  unknown: ['note', 'cannot tell'],
};

/** File names, or whole paths where those are not distinct. @param {ComparedRun[]} runs */
function runNames(runs) {
  const names = runs.map(({ path }) => path.replace(/.*\//, ''));
  return new Set(names).size === names.length ? names : runs.map(({ path }) => path);
}

/** @param {ComparedRun[]} runs @param {string[]} names */
function comparisonHeadline(runs, names) {
  const { speedup } = runs[runs.length - 1];
  const [first, last] = [names[0], names[names.length - 1]];
  if (!known(speedup)) return `The times of ${first} and ${last} cannot be compared.`;
  if (Math.abs(speedup - 1) < 0.02) return `${last} took about as long as ${first}.`;
  return speedup > 1
    ? `${last} ran ${fixed(speedup, 2)} times as fast as ${first}.`
    : `${last} took ${fixed(1 / speedup, 2)} times as long as ${first}.`;
}

/** @param {ComparedRun[]} runs @param {string[]} names */
function elapsedTable(runs, names) {
  const longest = largest(runs.map(({ elapsed_s }) => elapsed_s));
  return plainTable(
    [
      {
        title: 'Run',
        kind: 'text',
        cell: (run) => [names[runs.indexOf(run)], run.state !== 'finished' && badge('warning', run.state)],
      },
      {
        title: 'Elapsed',
        kind: 'wide.widest',
        cell: ({ elapsed_s, speedup }) =>
          measured(seconds(elapsed_s), [known(speedup) ? 'useful' : 'neutral', Number(elapsed_s) / longest]),
      },
      { title: 'Speed-up', cell: ({ speedup }) => fixed(speedup, 2) },
    ],
    runs,
  );
}

/** @param {ComparedFinding} finding @param {string[]} names */
function comparedFindingCard({ id, fate, severities, message, fix }, names) {
  const [kind, words] = FATES[fate];
  return el(
    `div.card.finding.${kind}`,
    el('div.toolbar', badge(kind, words), el('h3', findingTitle(id)), el('span.quiet', code(id))),
    el(fate === 'gone' ? 'p.quiet' : 'p', withCode(message)),
    fate !== 'gone' && fix && el('p', el('strong', 'Fix: '), withCode(fix)),
    note(
      names.flatMap((name, run) => (severities[run] ? [`${severities[run]} in ${name}`] : [])).join(' · '),
    ),
  );
}

/** @param {ComparedFigure} figure @param {number} run */
function figureCell({ section: part, unit, values, changes, differs }, run) {
  const [value, change] = [values[run], changes[run]];
  if (value === null) return part === 'settings' ? el('span.quiet', 'unset') : DASH;
  if (typeof value === 'string') return value;
  const changed =
    differs && (unit === 'seconds' || unit === 'bytes') && known(change) && Math.abs(change) >= 0.005;
  return [
    FIGURE_UNITS[unit](value),
    changed && el('span.quiet', ` (${change > 0 ? '+' : '−'}${percent(Math.abs(change))})`),
  ];
}

/** @param {ComparedFigure[]} figures @param {string[]} names */
function figureCards(figures, names) {
  /** @type {import('./table.js').Column<ComparedFigure>[]} */
  const columns = names.map((title, run) => ({
    title,
    kind: 'prose',
    cell: (figure) => figureCell(figure, run),
  }));
  return Object.entries(FIGURE_SECTIONS).map(([part, title]) => {
    const rows = figures.filter((figure) => figure.section === part);
    return (
      rows.length > 0 &&
      plainTable(
        [{ title: el('h3', title), kind: 'prose', cell: ({ label }) => label }, ...columns],
        rows,
        ({ differs }) => (differs ? '' : 'faint'),
      )
    );
  });
}

/** @param {ComparedFigure[]} figures @param {string[]} names */
function changesSection(figures, names) {
  const changed = figures.filter(({ differs }) => differs);
  const holder = el('div.stack.compared');
  /** @param {boolean} all */
  const show = (all) => {
    fill(
      holder,
      figureCards(all ? figures : changed, names),
      !all && !changed.length && note('Nothing differs by more than noise.'),
    );
    having(toggle, { 'aria-pressed': all });
  };
  const toggle = button(`Also show ${counted(figures.length - changed.length, 'unchanged figure')}`, () =>
    show(toggle.getAttribute('aria-pressed') === 'false'),
  );
  show(false);
  return section(
    'changes',
    'What changed',
    card('', null, holder, el('div.toolbar', note('Changes in brackets are against the first run.'), toggle)),
  );
}

/** @param {ComparisonData} data */
export function showComparison({ version, runs, caveats, figures, findings, scaling }) {
  const names = runNames(runs);
  showPage({
    title: runs.length === 2 ? `${names[0]} → ${names[1]}` : `${runs.length} runs compared`,
    version,
    lead:
      caveats.length > 0 &&
      banner(
        'Read with care.',
        caveats.map((caveat) => el('p', caveat)),
      ),
    sections: [
      section(
        'verdict',
        'Verdict',
        card('', null, el('p.headline', comparisonHeadline(runs, names)), elapsedTable(runs, names)),
      ),
      scaling && scalingSection(scaling, names),
      findings.length > 0 &&
        section(
          'findings',
          'Findings',
          findings.map((finding) => comparedFindingCard(finding, names)),
        ),
      changesSection(figures, names),
    ],
  });
}
