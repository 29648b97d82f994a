// Each node's memory over time, against its limit.

const OTHER_CURVES = 40;
const FAR_LIMIT = 20; // times the peak: drawing such a limit would flatten every curve

/** @param {Run} run @param {MemoryCurve} focus */
function memoryPlot(run, focus) {
  const others = run.data.memory.filter((curve) => curve !== focus).slice(0, OTHER_CURVES);
  const curves = [...others, focus];
  const host = run.nodes.of.host[focus.node];
  const limit = run.nodes.of.granted_memory_bytes[focus.node];
  const peak = largest(curves.map(({ kib }) => 1024 * largest(kib)));
  const near = limit <= FAR_LIMIT * peak;
  const top = 1.08 * largest([peak, near ? limit : 0, 1024]);
  const end = largest(curves.map(({ step_s, kib }) => step_s * kib.length));
  const [unit, size] = byteUnit(top);
  const y = linearAxis(`Memory (${unit})`, top / size, 5);
  const shapes = shapeLayer(
    gridLines(y),
    ...curves.map((curve) =>
      line(
        curve === focus ? '' : 'other',
        curve.kib.map((kib, i) => [((i + 1) * curve.step_s) / end, (1024 * kib) / top]),
      ),
    ),
    ...(near
      ? [
          line('limit', [
            [0, limit / top],
            [1, limit / top],
          ]),
        ]
      : []),
  );
  /** @type {[string, string][]} */
  const keys = [['stroke', host]];
  if (others.length)
    keys.push([
      'stroke.other',
      others.length + 1 < run.nodes.length ? `${others.length} of the other nodes` : 'Other nodes',
    ]);
  if (near) keys.push(['stroke.limit', `Its limit, ${bytes(limit)}`]);
  return [
    legend(...keys),
    plot(plotArea(`Memory of ${host} over time`, shapes), timeAxis('Time since MPI_Init', end), y, 'bottom'),
    known(limit) && !near && note(`The limit, ${bytes(limit)}, lies far above the chart.`),
  ];
}

/** Null if memory was not sampled. @param {Run} run */
function memoryCard(run) {
  const { memory, tightest_node } = run.data;
  if (!memory.length) return null;
  const holder = el('div.stack.memory');
  /** @param {number} wanted */
  const curveOf = (wanted) => memory.find(({ node }) => node === wanted);
  run.watch(() =>
    fill(holder, memoryPlot(run, curveOf(run.selectedNode()) ?? curveOf(tightest_node) ?? memory[0])),
  );
  return chart('Memory over time', 'The sum of a node’s ranks, with shared pages counted once.', holder);
}
