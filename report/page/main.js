// Draws the embedded data. The page's scripts share one scope, and this one runs last.

/** What doc_chart() may name in a run's report. @type {Record<string, (run: Run) => HTMLElement | null>} */
const CHARTS = {
  'time-split': timeSplit,
  'rank-times': rankChartsCard,
  tree: topologyTree,
  traffic: trafficCard,
  machines: machinesCard,
  memory: memoryCard,
  flame: flameGraph,
};

/** @param {Block[]} blocks @param {string} name */
function tableNamed(blocks, name) {
  return /** @type {TableBlock | undefined} */ (
    blocks.find(({ kind, id }) => kind === 'table' && id === name)
  );
}

/** @param {string} name @param {Run | null} run @param {Block[]} blocks */
function drawChart(name, run, blocks) {
  const table = tableNamed(blocks, name);
  return run ? CHARTS[name](run) : table && speedupChart(table);
}

/** @param {PageData} data */
function main({ version, blocks, charts }) {
  const panels = tableNamed(blocks, 'rank-panels');
  const run = charts ? new Run(charts, panels) : null;
  const { header, sections } = drawBlocks(
    blocks.filter((block) => block !== panels),
    run,
  );
  showPage(version, header, sections);
  if (run) showDetails(run);
}

main(JSON.parse(document.getElementById('data')?.textContent ?? ''));
