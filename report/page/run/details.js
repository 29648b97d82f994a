// The panel that describes the selected rank. The page's address names that rank, so it can be passed on.

const MATES_NAMED = 8;

/** Links to the other ranks that were bound to the same CPUs. @param {Run} run @param {number} process */
function seatMates(run, process) {
  const seats = seatsOf(run, run.processes.of.node[process]).filter((seat) =>
    seat.processes.includes(process),
  );
  const mates = [...new Set(seats.flatMap((seat) => seat.processes))].filter((mate) => mate !== process);
  if (mates.length > MATES_NAMED) return counted(mates.length, 'other rank');
  return mates.length > 0 && mates.map((mate, i) => [i > 0 && ', ', run.processLink(mate)]);
}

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
    ['Host', linkTo('node', run.host(process), breakable(run.host(process)))],
    ['Pid', known(pid) && String(pid)],
    ['Useful', withShare(useful_s)],
    ['In MPI', withShare(mpi_s)],
    ['CPU time', known(time_s) && `${seconds(time_s)} (busiest thread)`],
    ['Peak RSS', known(peak_rss_bytes) && bytes(peak_rss_bytes)],
    ...declared,
    ['Same CPUs as', seatMates(run, process)],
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
      {
        title: 'Thread',
        kind: 'text',
        cell: ({ role, tid }) => role ?? (known(tid) ? String(tid) : 'folded'),
      },
      { title: 'CPUs', kind: 'text', cell: ({ affinity }) => wrapping(affinity ?? DASH) },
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
        { title: 'Call', kind: 'text', cell: ({ call }) => wrapping(run.data.call_names[call]) },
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
        { title: 'Host', kind: 'text', cell: ({ rank }) => wrapping(run.host(run.processOf(rank)) ?? DASH) },
        { title: 'Messages', cell: ({ messages }) => fixed(messages) },
        { title: 'Payload', cell: (peer) => bytes(peer.bytes) },
      ],
      peers,
    ),
    titledTable(
      'Counters',
      [
        { title: 'Event', kind: 'text', cell: ({ event }) => wrapping(event) },
        { title: 'Thread', cell: ({ tid }) => (known(tid) ? String(tid) : 'folded') },
        { title: 'Count', cell: ({ value }) => fixed(value) },
      ],
      run.counters.rowsOf(process),
    ),
  ];
}

/** @param {Run} run @param {number} process @param {() => void} close */
function panelToolbar(run, process, close) {
  /** @param {string} sign @param {string} label @param {number} to */
  const step = (sign, label, to) =>
    having(
      button(sign, () => run.select(to)),
      { 'aria-label': label, title: label, 'aria-disabled': to < 0 || to >= run.processes.length },
    );
  const address = () => /** @type {HTMLAnchorElement} */ (run.processLink(process)).href;
  return el(
    'div.toolbar',
    el('h2', run.name(process)),
    step('←', 'Previous rank', process - 1),
    step('→', 'Next rank', process + 1),
    copyButton('Copy link', address, () => 'See the address bar'),
    button('Close', close),
  );
}

/** @param {Run} run @param {number} process @param {() => void} close */
function rankPanel(run, process, close) {
  const [detail] = run.details.rowsOf(process);
  const oddities = run.oddities(process);
  return el(
    'div.stack',
    panelToolbar(run, process, close),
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
function offerRanks(run) {
  /** @param {string} text */
  const numberIn = (text) => Number(withoutPunctuation(text).replaceAll(',', '') || NaN);
  DESTINATIONS.rank = (text) => {
    const [rank, { ranks }] = [numberIn(text), run.data];
    if (run.processOf(rank) !== NONE) return run.open(run.processOf(rank));
    if (!known(run.processes.of.rank[0])) return 'This run has no rank numbers.';
    return Number.isInteger(rank) && rank < ranks
      ? 'That rank left no record.'
      : `This run has no such rank: its last is ${ranks - 1}.`;
  };
  DESTINATIONS.process = (text) => {
    const number = numberIn(text);
    const process = indexes(run.processes.length).find(
      (i) => [run.processes.of.pid[i], i].find(known) === number,
    );
    return process === undefined ? 'This run has no such process.' : run.open(process);
  };
}

/** Opening a rank takes the focus to the panel, and closing the panel gives it back. @param {Run} run */
function showDetails(run) {
  const panel = having(el('aside'), { 'aria-label': 'The selected rank', tabindex: -1 });
  const announcement = having(el('p.unseen'), { role: 'status' });
  const page = /** @type {HTMLElement} */ (document.querySelector('main'));
  let giveBack = () => focusOn(page);
  const close = () => {
    if (panel.contains(document.activeElement)) giveBack();
    run.select(NONE);
  };
  run.enterPanel = () => {
    panel.scrollTop = 0;
    focusOn(panel);
  };
  document.body.append(panel);
  page.append(announcement);
  offerRanks(run);
  addEventListener('keydown', ({ key }) => key === 'Escape' && run.selected !== NONE && close());
  run.watch(() => {
    const open = run.selected !== NONE;
    const wasOpen = document.body.classList.contains('selecting');
    const section = document.activeElement?.closest('section');
    if (section)
      giveBack = document.activeElement === section ? () => focusOn(section) : focusKeeper(section);
    panel.hidden = !open;
    document.body.classList.toggle('selecting', open);
    fill(panel, open && rankPanel(run, run.selected, close));
    announcement.textContent = open ? `${run.name(run.selected)} is selected.` : '';
    if (open) history.replaceState(null, '', run.processLink(run.selected).getAttribute('href'));
    else if (wasOpen) history.replaceState(null, '', '#');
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
