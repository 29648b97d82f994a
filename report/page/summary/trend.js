// A summary's hours over time, as stacked bars.

const TREND_PARTS = ['wasted', 'useful', 'unmeasured']; // from the axis up
const TREND_LABELS = 4; // as many dates as fit on a phone

/** "12-28" or "14:00": the axis's title has the rest. @param {SummaryData} summary @param {number} step */
function stepLabel({ step: unit, starts }, step) {
  const [day, time] = starts[step].split(' ');
  if (time) return starts.length > 24 && unit === 'hour' ? `${day.slice(5)} ${time}` : time;
  return unit === 'day' ? day.slice(5) : day;
}

/** @param {SummaryData} summary @param {[number, number, number][]} steps @param {string} what "Core" or "GPU". */
function trendPlot(summary, steps, what) {
  const unit = `${what}-${summary.unit}`;
  const totals = steps.map(([wasted, useful, unmeasured]) => useful + wasted + unmeasured);
  const top = 1.05 * largest(totals) || 1;
  const width = Math.min(0.8 / steps.length, 0.08);
  const bars = TREND_PARTS.map((name, part) => {
    const outlines = steps.map((amounts, step) => {
      const below = amounts.slice(0, part).reduce((sum, amount) => sum + amount, 0);
      const left = (step + 0.5) / steps.length - width / 2;
      return `M${left} ${1 - below / top}h${width}v${-amounts[part] / top}h${-width}z`;
    });
    return svg('path', { class: `trend-${name}`, d: outlines.join('') });
  });
  /** @param {number} step */
  const describe = (step) =>
    `${summary.starts[step]}: ${TREND_PARTS.map((name, part) => `${rounded(steps[step][part])} ${name}`).join(', ')}`;
  const wasted = steps.map((amounts) => amounts[0]);
  const y = linearAxis(unit, top, 4);
  const area = plotArea(
    `${unit} per ${summary.step}. The ${summary.step} with most waste is ${describe(wasted.indexOf(largest(wasted)))}.`,
    shapeLayer(gridLines(y), ...bars),
  );
  tooltip(area, (event) => describe(cellAt(area, event, steps.length, 1)[0]));
  const title = `Per ${summary.step}, from ${summary.starts[0]}`;
  const x = bandAxis(title, 0, steps.length, (step) => stepLabel(summary, step), TREND_LABELS);
  return el('div.trend', plot(area, x, y, 'bottom'));
}

/** @param {SummaryData} summary @param {Trend} trend */
function trendPlots(summary, { cores, gpus }) {
  if (!cores.length) return [];
  const present = TREND_PARTS.filter((_, part) => [...cores, ...gpus].some((amounts) => amounts[part] > 0));
  return [
    legend(...present.map((name) => /** @type {[string, string]} */ ([`trend-${name}`, capitalized(name)]))),
    trendPlot(summary, cores, 'Core'),
    gpus.length > 0 && trendPlot(summary, gpus, 'GPU'),
  ];
}

PAGE_CHARTS['summary-trend'] = ({ charts }) =>
  charts?.summary.starts.length ? chart('Over time', null, trendPlots(charts.summary, charts.summary)) : null;
