// A scaling study: speed-up against cores, beside the ideal. Both scales are logarithmic, as sizes mostly double.

/** From `least` to `most`, with a margin at both ends. @param {number} least @param {number} most */
function logScale(least, most) {
  /** @param {number} value */
  return (value) => 0.08 + (0.8 * Math.log(value / least)) / Math.log(most / least);
}

/** Powers of two. @param {number} least @param {number} most @param {(value: number) => number} scale @returns {Axis['ticks']} */
function doublingTicks(least, most, scale) {
  const [first, last] = [Math.ceil(Math.log2(least)), Math.floor(Math.log2(most))];
  return indexes(last - first + 1)
    .map((i) => first + i)
    .filter((power) => power % Math.ceil((last - first + 1) / 7) === 0)
    .map((power) => [scale(2 ** power), power < 0 ? `1/${2 ** -power}` : fixed(2 ** power)]);
}

/** @param {TableBlock} table Fewest cores first. */
function speedupChart({ columns, rows }) {
  const [coresAt, speedupAt] = ['Cores', 'Speed-up over #'].map((name) =>
    columns.findIndex(({ label }) => label.startsWith(name)),
  );
  const points = rows
    .map((row) => ({ cores: cellAmount(row[coresAt]), speedup: cellAmount(row[speedupAt]), row }))
    .filter(({ speedup }) => speedup > 0);
  const [base, most] = [points[0].cores, points[points.length - 1].cores];
  const speedups = points.map(({ speedup }) => speedup);
  const [slowest, fastest] = [Math.min(...speedups), Math.max(most / base, ...speedups)];
  const [across, up] = [
    logScale(base, most > base ? most : 2 * base),
    logScale(slowest, Math.max(2, fastest)),
  ];
  /** @type {[number, number][]} */
  const measuredLine = points.map(({ cores, speedup }) => [across(cores), up(speedup)]);
  const ideal = line('mean', [
    [across(base), up(1)],
    [across(most), up(most / base)],
  ]);
  /** @type {Axis} */
  const y = { title: columns[speedupAt].label, ticks: doublingTicks(slowest, Math.max(2, fastest), up) };
  const labels = spacedLabels(
    points.map(({ cores, row }) => [across(cores), `${cellText(row[speedupAt])}×`]),
  );
  labels.forEach((label, i) => placed(label, { bottom: measuredLine[i][1] }));
  const area = plotArea(
    'Speed-up against cores; the table has the same figures',
    shapeLayer(gridLines(y), ideal, line('', measuredLine)),
    measuredLine.map(([left, bottom]) => placed(el('span.point'), { left, bottom })),
    el('div.point-labels', labels),
  );
  return chart(
    'Speed-up against cores',
    'Both scales are logarithmic.',
    legend(['stroke', 'Measured'], ['stroke.mean', 'Ideal']),
    plot(
      area,
      { title: 'Cores', ticks: points.map(({ cores }) => [across(cores), fixed(cores)]) },
      y,
      'bottom',
    ),
  );
}

PAGE_CHARTS.scaling = ({ blocks }) => speedupChart(/** @type {TableBlock} */ (tableNamed(blocks, 'scaling')));
