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

/** @param {string} name @param {Run | null} run @param {PageData} data */
function drawChart(name, run, data) {
  return run ? CHARTS[name](run) : PAGE_CHARTS[name](data);
}

/** @param {PageData} data */
function main(data) {
  const { version, blocks, charts } = data;
  const run = charts && 'processes' in charts ? new Run(charts, tableNamed(blocks, 'rank-panels')) : null;
  if (charts && 'odd_hosts' in charts) UNLINKED_HOSTS.push(...(charts.odd_hosts ?? []));
  const { header, sections } = drawBlocks(data, run);
  showPage(version, header, sections);
  if (run) showDetails(run);
  followAddresses();
}

main(JSON.parse(document.getElementById('data')?.textContent ?? ''));
