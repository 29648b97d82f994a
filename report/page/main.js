// Draws the embedded data. The page's scripts share one scope, and this one runs last.

/** What doc_chart() may name in a run's report. @type {Record<string, (run: Run) => HTMLElement | null>} */
const CHARTS = {
  'time-split': timeSplit,
  'rank-times': rankChartsCard,
  tree: topologyTree,
  traffic: trafficCard,
  machines: machinesCard,
  memory: memoryCard,
};

/** @param {string} name @param {Run | null} run @param {Block[]} blocks */
function drawChart(name, run, blocks) {
  if (run) return CHARTS[name](run);
  const table = blocks.find(({ kind, id }) => kind === 'table' && id === name);
  return speedupChart(/** @type {TableBlock} */ (table));
}

/** @param {PageData} data */
function main({ version, blocks, charts }) {
  const run = charts ? new Run(charts) : null;
  const { header, sections } = drawBlocks(blocks, run);
  showPage(version, header, sections);
  if (run) showDetails(run);
}

main(JSON.parse(document.getElementById('data')?.textContent ?? ''));
