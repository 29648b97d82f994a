// Each node's sockets, NUMA domains, cores and hardware threads, with who ran there.

/** @typedef {SeatRow & {processes: number[], threads: number}} Seat */

const MACHINES_AT_FIRST = 6;
const CPUS_AT_FIRST = 64;
const CORES_DRAWN_ALIKE = 8; // more in a row are drawn as one
const CPU_KEYS = /** @type {[string, string][]} */ ([
  ['used', 'In use'],
  ['shared', 'Shared: threads waited for it'],
  ['idle', 'Granted but idle'],
  ['spare', 'Spare thread of a core in use'],
  ['outside', 'Not granted'],
]);

/** @param {Run} run @param {number} node @returns {Seat[]} */
function seatsOf(run, node) {
  const seats = run.seats
    .rowsOf(node)
    .map((seat) => ({ ...seat, processes: /** @type {number[]} */ ([]), threads: 0 }));
  for (const { seat, process } of run.occupants.rowsOf(node)) {
    const { processes } = seats[seat];
    if (processes[processes.length - 1] !== process) processes.push(process);
    seats[seat].threads++;
  }
  return seats;
}

/** In the order of their first items. @template T @param {T[]} items @param {(item: T) => number} keyOf */
function grouped(items, keyOf) {
  /** @type {Map<number, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}

/** @param {CpuRow[]} cpus @param {'socket' | 'numa' | 'core'} level */
function cpusBy(cpus, level) {
  return [...grouped(cpus, (cpu) => cpu[level])];
}

/** "core 3", "cores 4-15". @param {CpuRow[]} cpus One of each core. */
function coreWords(cpus) {
  return `${cpus.length > 1 ? 'cores' : 'core'} ${spans(
    cpus.map(({ core }) => core),
    3,
  )}`;
}

/** @param {Run} run @param {CpuRow[]} cpus Alike. @param {Seat | undefined} seat */
function describeCpus(run, cpus, seat) {
  const [cpu] = cpus;
  const place = `${cpus.length > 1 ? 'CPUs' : 'CPU'} ${spans(cpus.map((each) => each.cpu))}, ${coreWords(cpus)}`;
  if (!seat)
    return `${place}\n${cpu.use === 'idle' ? 'Granted, but no working thread could run here' : 'Not granted to the job'}`;
  return [
    place,
    `${counted(seat.threads, 'thread')} of ${seat.processes.length > 1 ? 'ranks' : 'rank'} ${run.numbers(seat.processes)} on ${seat.cpu_count > 1 ? 'CPUs' : 'CPU'} ${seat.cpus}`,
    known(cpu.busy) && `${percent(cpu.busy)} busy`,
    cpu.use === 'shared' && `Shared: they wanted ${rounded(seat.demand)} CPUs`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** @param {Run} run @param {Seat} seat */
function seatLabel(run, { processes, threads, crowded }) {
  if (processes.length > 2) return `${processes.length} ranks`;
  const numbers = processes.map((i) => run.number(i)).join('+');
  if (processes.length > 1) return `ranks ${numbers}`;
  return `rank ${numbers}${crowded && threads > 1 ? ` ×${threads}` : ''}`;
}

/**
 * @param {Run} run @param {CpuRow[]} cpus One hardware thread, or the same of several cores that are alike.
 * @param {Seat | undefined} seat @param {boolean} coreInUse Then an idle hardware thread is no waste.
 */
function cpuBox(run, cpus, seat, coreInUse) {
  const [cpu] = cpus;
  const description = describeCpus(run, cpus, seat);
  const use = cpu.use === 'idle' && coreInUse ? 'spare' : cpu.use;
  if (!seat)
    return tooltip(
      el(`div.cpu.${use}`, use === 'idle' && (cpus.length > 1 ? `${cpus.length} idle` : 'idle')),
      description,
    );
  const { processes } = seat;
  const box = button(
    [seatLabel(run, seat), placed(el('i'), { width: cpu.busy })],
    // Each click takes the next of the ranks that share it.
    () => run.open(processes[(processes.indexOf(run.selected) + 1) % processes.length]),
    `cpu.${cpu.use}`,
  );
  box.classList.toggle('selected', processes.includes(run.selected));
  return tooltip(having(box, { 'aria-label': description }), description);
}

/** Each core's hardware threads. A long stretch of cores that would look alike is one entry. @param {CpuRow[]} cpus */
function coreStretches(cpus) {
  /** @param {CpuRow[]} threads */
  const look = (threads) => threads.map(({ use, seat }) => `${use} ${seat}`).join();
  /** @type {CpuRow[][][]} */
  const stretches = [];
  for (const [, threads] of cpusBy(cpus, 'core')) {
    const last = stretches[stretches.length - 1];
    if (last && look(last[0]) === look(threads)) last.push(threads);
    else stretches.push([threads]);
  }
  return stretches.flatMap((cores) =>
    cores.length > CORES_DRAWN_ALIKE ? [cores] : cores.map((core) => [core]),
  );
}

/** @param {Run} run @param {CpuRow[][]} cores One, or several that are alike. @param {Seat[]} seats */
function drawCores(run, cores, seats) {
  const inUse = cores[0].some(({ seat }) => known(seat));
  return el(
    cores.length > 1 ? 'div.core.several' : 'div.core',
    el('span', coreWords(cores.map(([cpu]) => cpu))),
    cores[0].map((cpu, i) =>
      cpuBox(
        run,
        cores.map((threads) => threads[i]),
        seats[cpu.seat],
        inUse,
      ),
    ),
  );
}

/** @param {Run} run @param {CpuRow[]} cpus @param {Seat[]} seats */
function drawHardware(run, cpus, seats) {
  /** @param {CpuRow[]} within */
  const cores = (within) =>
    el(
      'div.cores',
      coreStretches(within).map((stretch) => drawCores(run, stretch, seats)),
    );
  /** @param {CpuRow[]} within */
  const domains = (within) =>
    el(
      'div.domains',
      cpusBy(within, 'numa').map(([numa, inside]) =>
        el('div.domain', el('span', `NUMA ${numa}`), cores(inside), deviceRow(run, cpus[0].node, numa)),
      ),
    );
  return el(
    'div.sockets',
    cpusBy(cpus, 'socket').map(([socket, inside]) =>
      el('div.socket', el('span', `Socket ${socket}`), domains(inside)),
    ),
  );
}

/** @param {Run} run @param {Seat[]} seats */
function seatTable(run, seats) {
  return plainTable(
    [
      { title: 'CPU mask', kind: 'text', cell: (seat) => wrapping(seat.cpus) },
      { title: 'Ranks', kind: 'text', cell: (seat) => wrapping(run.numbers(seat.processes)) },
      { title: 'Threads', cell: (seat) => fixed(seat.threads) },
      { title: 'CPUs wanted', cell: (seat) => rounded(seat.demand) + (seat.crowded ? ' (shared)' : '') },
    ],
    seats,
    (seat) => (seat.processes.includes(run.selected) ? 'selected' : ''),
  );
}

/** @param {Run} run @param {number} node @param {number} alike How many other nodes it stands for. */
function drawMachine(run, node, alike) {
  const [cpus, seats] = [run.cpus.rowsOf(node), seatsOf(run, node)];
  const title = el(
    'h4',
    breakable(run.nodes.of.host[node]),
    alike > 0 && el('span.quiet', ` and ${counted(alike, 'node')} bound the same way`),
  );
  const devices = deviceRow(run, node, null);
  if (cpus.length) return el('div.machine', title, drawHardware(run, cpus, seats), devices);
  if (seats.length)
    return el('div.machine', title, note('Its hardware is unknown.'), seatTable(run, seats), devices);
  return el(
    'div.machine',
    title,
    note('Its CPUs are not in this file. ', code('rankscope placement'), ' draws what was recorded.'),
  );
}

/** Null if no binding was recorded. @param {Run} run */
function machinesCard(run) {
  if (!run.seats.length) return null;
  const { group, host } = run.nodes.of;
  const all = indexes(run.nodes.length);
  const folded = all.length > MACHINES_AT_FIRST || run.cpus.length > CPUS_AT_FIRST;
  const groups = grouped(all, (node) => (folded ? group[node] : node));
  const drawing = arrowGroup(el('div.machines'), 'Who ran where');
  const keys = legend();
  const longestLabel = () =>
    largest([...drawing.querySelectorAll('.cpu')].map((box) => box.textContent?.length ?? 0));
  const picker = /** @type {HTMLSelectElement} */ (having(el('select'), { 'aria-label': 'Node to draw' }));
  /** @param {number} chosen Stands for its group. */
  const draw = (chosen) => {
    const shown = [...groups.values()].filter((nodes, i) => i < MACHINES_AT_FIRST || nodes.includes(chosen));
    fill(
      drawing,
      shown.map((nodes) => drawMachine(run, nodes.includes(chosen) ? chosen : nodes[0], nodes.length - 1)),
      groups.size > shown.length &&
        note(
          `${counted(groups.size - shown.length, 'other layout')} not drawn: choose a node to see its own.`,
        ),
    );
    drawing.style.setProperty('--cpu-width', `${Math.max(52, 6.4 * longestLabel() + 10)}px`);
    fill(keys, [...legend(...CPU_KEYS.filter(([use]) => drawing.querySelector(`.${use}`))).children]);
    picker.value = String(chosen);
  };
  picker.append(
    new Option('Choose a node', String(NONE)),
    ...[...new Set(run.seats.of.node)].map((node) => new Option(host[node], String(node))),
  );
  picker.addEventListener('change', () => draw(Number(picker.value)));
  run.watch(() => draw(run.selectedNode()));
  return chart(
    'Who ran where',
    'A box is a hardware thread, under its core. It names the ranks allowed there (×4: four threads of one rank), and its bar shows how busy they kept it.',
    el('div.toolbar', keys, folded && all.length > 1 && picker),
    drawing,
  );
}
