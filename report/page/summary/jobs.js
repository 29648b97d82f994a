// The way from a summary's row to its jobs, and from a job to the note for its owner.

/** Shows the jobs of a row. The chart of jobs sets it. @type {(row: number) => void} */
let showJobsOf = () => {};

/**
 * Some rows of a declared table, by their indexes. Each one's name is a button.
 * @param {TableBlock} block @param {string} label @param {number[]} shown
 * @param {(index: number) => void} choose The first row counts as chosen already.
 */
function choiceTable({ columns, rows }, label, shown, choose) {
  let [chosen] = shown;
  /** @param {number} index */
  const name = (index) =>
    having(
      button(
        wrapping(cellText(rows[index][0])),
        () => {
          chosen = index;
          table.draw();
          choose(index);
        },
        'link',
      ),
      { 'aria-current': index === chosen ? 'true' : null },
    );
  /** @type {Column<number>[]} */
  const drawn = columns.map(({ label: title, layout }, i) => ({
    title,
    kind: layout === 'text' ? 'text' : layout === 'percent' ? 'share' : '',
    cell: (index) => (i ? drawCell(rows[index][i], layout, null) : name(index)),
    order: (index) => (layout === 'text' ? cellText : cellAmount)(rows[index][i]),
  }));
  /** @type {SearchableTable<number>} */
  const table = new SearchableTable(label, drawn, shown, (element, index) =>
    element.classList.toggle('selected', index === chosen),
  );
  return el('div.choices', table.element);
}

/** @param {string} job @param {SummaryData['jobs'][number]} about */
function noteOnJob(job, { user, note: text, command }) {
  if (!text)
    return [
      el('h3', wrapping(job)),
      note('There is too little known waste for a note. This command shows the details:'),
      copyable(command ?? ''),
    ];
  return [
    el('h3', 'A note to ', wrapping(user ?? 'the owner'), ' on ', wrapping(job)),
    copyable(text.trimEnd()),
  ];
}

/** @param {SummaryData} summary @param {TableBlock} jobs @param {number[]} shown */
function jobsWithNote(summary, jobs, shown) {
  const holder = el('div.stack.job-note');
  /** @param {number} index */
  const show = (index) => fill(holder, noteOnJob(cellText(jobs.rows[index][0]), summary.jobs[index]));
  show(shown[0]);
  return [
    choiceTable(jobs, 'jobs', shown, (index) => {
      show(index);
      goTo(holder, 'nearest');
    }),
    holder,
  ];
}

PAGE_CHARTS['summary-rows'] = ({ blocks }) => {
  const table = /** @type {TableBlock} */ (tableNamed(blocks, 'summary-rows'));
  const noun = table.columns[0].label.toLowerCase();
  return el(
    'div.stack',
    note(`Choose a name to see that ${noun}'s jobs.`),
    choiceTable(table, `${noun}s`, indexes(table.rows.length), (index) => showJobsOf(index)),
  );
};

PAGE_CHARTS['summary-jobs'] = ({ blocks, charts }) => {
  const { summary } = /** @type {ChartData} */ (charts);
  const rows = tableNamed(blocks, 'summary-rows');
  const jobs = /** @type {TableBlock} */ (tableNamed(blocks, 'summary-jobs'));
  const holder = el('div.stack.row-jobs');
  const hint = 'Choose a job to see the note for its owner.';
  if (!rows) return el('div.stack', note(hint), jobsWithNote(summary, jobs, indexes(jobs.rows.length)));

  /** @param {number} index */
  const show = (index) => {
    const row = summary.rows[index];
    const left = row.jobs - row.jobs_shown;
    const shown = indexes(row.jobs_shown).map((i) => row.first_job + i);
    fill(
      holder,
      el('h3', wrapping(cellText(rows.rows[index][0])), el('span.quiet', `: ${counted(row.jobs, 'job')}`)),
      summary.rows.length > 1 && trendPlots(summary, row),
      note(
        summary.rows.length > 1 &&
          `These are the jobs of one of ${counted(summary.rows.length, rows.columns[0].label.toLowerCase())}. `,
        hint,
        left > 0 && ` The ${counted(left, 'job')} with least waste can be seen with --by job.`,
      ),
      jobsWithNote(summary, jobs, shown),
    );
  };
  showJobsOf = (index) => {
    show(index);
    goTo(holder, 'start');
  };
  show(0);
  return holder;
};
