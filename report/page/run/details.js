// The panel that describes the selected rank. The page's address names that rank, so it can be passed on.

/** Every rank has the first few. The rest are declared in sections/ranks.c. @param {Run} run @param {number} process */
function rankFacts(run, process) {
  const { pid, useful_s, mpi_s, time_s, peak_rss_bytes } = run.processes.row(process);
  const { columns = [], rows = [] } = run.panels ?? {};
  const cells = run.details.rowsOf(process).length ? (rows[run.details.start(process)] ?? []) : [];
  /** @param {number} time */
  const withShare = (time) => known(time) && `${seconds(time)} (${percent(time / (useful_s + mpi_s))})`;
  /** @type {[string, Content][]} */
  const declared = cells.map((cell, i) => [
    columns[i].label,
    cell !== '' && cell !== '-' && drawCell(cell, 'text', run),
  ]);
  return facts([
    ['Host', run.host(process)],
    ['Pid', known(pid) && String(pid)],
    ['Useful', withShare(useful_s)],
    ['In MPI', withShare(mpi_s)],
    ['CPU time', known(time_s) && `${seconds(time_s)} (busiest thread)`],
    ['Peak RSS', known(peak_rss_bytes) && bytes(peak_rss_bytes)],
    ...declared,
  ]);
}

/** @param {Run} run @param {number} process */
function timelineStrip({ data: { timeline }, details }, process) {
  if (!timeline || (timeline.band > 1 && !details.rowsOf(process).length)) return null;
  const { band, steps, useful_percent, own_percent } = timeline;
  const [values, row] = band === 1 ? [useful_percent, process] : [own_percent, details.start(process)];
  const cells = cellLayer(steps, 1, (step) => {
    const useful = values[row * steps + step];
    return useful === null ? null : heatColour(useful / 100);
  });
  return [el('h3', `Useful share, 0 to ${seconds(steps * timeline.step_s)}`), el('div.strip', cells)];
}

/** @template Row @param {string} title @param {Column<Row>[]} columns @param {Row[]} rows */
function titledTable(title, columns, rows) {
  return rows.length > 0 && [el('h3', title), plainTable(columns, rows)];
}

/** @param {Run} run @param {number} process */
function threadTable(run, process) {
  const threads = run.threads.rowsOf(process);
  /** @type {[string, 'time_s' | 'cpu_wait_s' | 'omp_work_s'][]} */
  const times = [
    ['CPU (s)', 'time_s'],
    ['Wait for CPU (s)', 'cpu_wait_s'],
    ['OpenMP work (s)', 'omp_work_s'],
  ];
  return titledTable(
    'Threads',
    [
      { title: 'Thread', kind: 'text', cell: ({ role, tid }) => role ?? fixed(tid) },
      { title: 'CPUs', kind: 'prose', cell: ({ affinity }) => affinity ?? '–' },
      ...times
        .filter(([, key]) => largest(threads.map((thread) => thread[key])) > 0)
        .map(([title, key]) => ({ title, cell: (/** @type {ThreadRow} */ thread) => fixed(thread[key], 2) })),
    ],
    threads,
  );
}

/** @param {Run} run @param {number} process @param {DetailRow} detail */
function rankTables(run, process, detail) {
  const peers = run.peers.rowsOf(process);
  return [
    titledTable(
      'MPI calls',
      [
        { title: 'Call', kind: 'text', cell: ({ call }) => run.data.call_names[call] },
        { title: 'Count', cell: ({ count }) => fixed(count) },
        { title: 'Time', cell: ({ time_s }) => (time_s === 0 ? '< 1 µs' : seconds(time_s)) },
        { title: 'Payload', cell: (call) => call.bytes !== 0 && bytes(call.bytes) },
      ],
      run.calls.rowsOf(process).sort((a, b) => b.time_s - a.time_s),
    ),
    threadTable(run, process),
    titledTable(
      detail.peers > peers.length ? `Sent most to, of ${fixed(detail.peers)} ranks` : 'Sent to',
      [
        { title: 'Rank', kind: 'text', cell: ({ rank }) => run.link(rank, String(rank)) },
        { title: 'Host', kind: 'text', cell: ({ rank }) => run.host(run.processOf(rank)) },
        { title: 'Messages', cell: ({ messages }) => fixed(messages) },
        { title: 'Payload', cell: (peer) => bytes(peer.bytes) },
      ],
      peers,
    ),
    titledTable(
      'Counters',
      [
        { title: 'Event', kind: 'text', cell: ({ event }) => event },
        { title: 'Thread', cell: ({ tid }) => (known(tid) ? String(tid) : 'folded') },
        { title: 'Count', cell: ({ value }) => fixed(value) },
      ],
      run.counters.rowsOf(process),
    ),
  ];
}

/** @param {Run} run @param {number} process */
function rankPanel(run, process) {
  const [detail] = run.details.rowsOf(process);
  const oddities = run.oddities(process);
  return el(
    'div.stack',
    el(
      'div.toolbar',
      el('h2', run.name(process)),
      button('Close', () => run.select(NONE)),
    ),
    oddities.length > 0 &&
      el(
        'div.toolbar',
        oddities.map((word) => badge('warning', `▲ ${capitalized(word)}`)),
      ),
    rankFacts(run, process),
    timelineStrip(run, process),
    ...(detail
      ? rankTables(run, process, detail)
      : [
          note(
            'This rank’s calls and threads were left out to keep the file small. ',
            code('rankscope report --format json'),
            ' has them.',
          ),
        ]),
  );
}

/** Links carry "#rank=3", or "#process=11495" for an import without ranks. @param {Run} run */
function followAddress(run) {
  const [, kind, number] = location.hash.match(/^#(rank|process)=(\d+)$/) ?? [];
  if (kind)
    run.select(
      kind === 'rank' ? run.processOf(Number(number)) : run.processes.of.pid.indexOf(Number(number)),
    );
}

/** @param {Run} run */
function showDetails(run) {
  const panel = having(el('aside'), { 'aria-label': 'The selected rank', 'aria-live': 'polite' });
  document.body.append(panel);
  followAddress(run);
  addEventListener('hashchange', () => followAddress(run));
  addEventListener('keydown', (event) => event.key === 'Escape' && run.select(NONE));
  run.watch(() => {
    const open = run.selected !== NONE;
    panel.hidden = !open;
    document.body.classList.toggle('selecting', open);
    fill(panel, open && rankPanel(run, run.selected));
    if (open || location.hash)
      history.replaceState(
        null,
        '',
        open ? `#${run.name(run.selected).toLowerCase().replace(' ', '=')}` : '#',
      );
  });
}

/** A column for the table of MPI calls. @param {Run} run @returns {Column<Cell[]>} */
function ownCallTime(run) {
  return {
    title: run.name(run.selected),
    cell: ([name]) =>
      run.details.rowsOf(run.selected).length > 0 &&
      el(
        'strong',
        seconds(
          run.calls.rowsOf(run.selected).find(({ call }) => run.data.call_names[call] === name)?.time_s ?? 0,
        ),
      ),
  };
}
