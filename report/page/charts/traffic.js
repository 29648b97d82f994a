// The traffic matrix: point-to-point bytes by sender and receiver.

const TRAFFIC_DECADES = 3; // that the colours span

/** One colour, more or less opaque, suits both themes. @param {number} share */
function trafficColour(share) {
  return [42, 120, 194, 45 + 210 * share];
}

/** Null if the run lists no traffic. @param {Run} run */
function trafficCard(run) {
  if (!run.data.matrix) return null;
  const { side, ranks_per_cell: width, largest_bytes: most, bytes: cells } = run.data.matrix;
  const pixels = cellLayer(side, side, (to, from) => {
    const sent = cells[from * side + to];
    return sent ? trafficColour(Math.max(0, 1 + Math.log10(sent / most) / TRAFFIC_DECADES)) : null;
  });
  const marks = el('div');
  const area = plotArea('Bytes sent from each rank to each other', pixels, marks);
  /** @param {number} cell */
  const ranks = (cell) =>
    width > 1 ? `ranks ${cell * width}-${Math.min((cell + 1) * width, run.data.ranks) - 1}` : `rank ${cell}`;
  area.classList.add('square', 'pickable');
  area.addEventListener('click', (event) =>
    run.select(run.processOf(width * cellAt(area, event, side, side)[1])),
  );
  tooltip(area, (event) => {
    const [to, from] = cellAt(area, event, side, side);
    return `${bytes(cells[from * side + to])} from ${ranks(from)} to ${ranks(to)}`;
  });
  run.watch(() => {
    const share = Math.floor(run.processes.of.rank[run.selected] / width) / side;
    fill(
      marks,
      run.selected !== NONE && [
        placed(el('div.highlight'), { top: share, height: 1 / side }),
        placed(el('div.highlight'), { left: share, width: 1 / side }),
      ],
    );
  });
  /** @param {string} title */
  const axis = (title) =>
    bandAxis(title, 0, side * width, (rank) => (rank < run.data.ranks ? String(rank) : ''));
  const matrix = plot(area, axis('Receiving rank'), axis('Sending rank'), 'top');
  matrix.classList.add('traffic');
  matrix.style.maxWidth = `${Math.min(440, 200 + 15 * side)}px`;
  return chart(
    'Who sent to whom',
    `Point-to-point payload; collectives are not included.${width > 1 ? ` A cell sums ${fixed(width)} senders and as many receivers.` : ''}`,
    ramp(
      `${bytes(Math.ceil(most / 10 ** TRAFFIC_DECADES))} or less`,
      trafficColour,
      `${bytes(most)}, log scale`,
    ),
    matrix,
  );
}
