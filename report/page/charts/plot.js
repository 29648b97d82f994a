// A chart's frame and axes. Everything is placed in shares of the frame, so a chart follows the window's
// width and the paper's without being drawn again.

/** @typedef {{title: string, ticks: [number, string][]}} Axis A tick is a share of the length, and its label. */

const LEAST_WIDTHS_PX = { 'when-narrow': 140, 'when-medium': 240, 'when-wide': 600 }; // as in charts.css
const CHARACTER_PX = 7.4; // a digit of a label, in a wide font

/** A step of 1, 2 or 5 times a power of ten. @param {number} length @param {number} most Steps in the length. */
function roundStep(length, most) {
  const power = 10 ** Math.floor(Math.log10(length / most));
  return power * ([1, 2, 5].find((factor) => length / (factor * power) <= most) ?? 10);
}

/** From zero to `end`. @param {string} title With the unit. @param {number} end @returns {Axis} */
function linearAxis(title, end, most = 6) {
  const step = roundStep(end || 1, most);
  /** @type {Axis['ticks']} */
  const ticks = [];
  for (let i = 0; i * step <= end * 1.0001; i++)
    ticks.push([(i * step) / end, String(Number(rounded(i * step).replaceAll(',', '')))]);
  return { title, ticks };
}

/**
 * Equal bands, labelled at their middles.
 * @param {string} title @param {number} first @param {number} count @param {(index: number) => string} label
 * @returns {Axis}
 */
function bandAxis(title, first, count, label, most = 8) {
  const step = Math.max(1, roundStep(count, most));
  /** @type {Axis['ticks']} */
  const ticks = [];
  for (let index = Math.ceil(first / step) * step; index < first + count; index += step)
    ticks.push([(index - first + 0.5) / count, label(index)]);
  return { title, ticks };
}

/**
 * Labels along a chart's width. Each has a class for every width at which it clears the one before it, and
 * charts.css shows those that suit the chart.
 * @param {Axis['ticks']} ticks From the left.
 */
function spacedLabels(ticks) {
  const labels = ticks.map(([share, text]) => placed(el('span.spaced', text), { left: share }));
  for (const [name, width] of Object.entries(LEAST_WIDTHS_PX)) {
    let free = -Infinity;
    ticks.forEach(([share, text], i) => {
      const half = ((text.length + 1) * CHARACTER_PX) / 2;
      if (share * width - half < free) return;
      labels[i].classList.add(name);
      free = share * width + half;
    });
  }
  return labels;
}

/**
 * @param {HTMLElement} area What is drawn: see plotArea().
 * @param {Axis} x @param {Axis} y @param {'top' | 'bottom'} origin Where y starts.
 */
function plot(area, x, y, origin) {
  const yTicks = el(
    'div.y-ticks',
    y.ticks.map(([share, label]) => placed(el('span', label), { top: origin === 'top' ? share : 1 - share })),
  );
  yTicks.style.width = `${Math.max(...y.ticks.map(([, label]) => label.length), 1) + 1.5}ch`;
  return el(
    'div.plot',
    el('div.y-title', y.title),
    yTicks,
    area,
    el('div.x-ticks', spacedLabels(x.ticks)),
    el('div.x-title', x.title),
  );
}

/** @param {string} description For those who cannot see it. @param {Content[]} layers */
function plotArea(description, ...layers) {
  return having(el('div.area', ...layers), { role: 'img', 'aria-label': description });
}

/** A layer whose coordinates run from 0 to 1, rightwards and downwards. @param {Element[]} shapes */
function shapeLayer(...shapes) {
  return svg('svg', { viewBox: '0 0 1 1', preserveAspectRatio: 'none' }, ...shapes);
}

/** @param {string} classes @param {[number, number][]} points Shares, upwards. NaN leaves a gap. */
function line(classes, points) {
  const moves = points.map(([x, y], i) => {
    if (Number.isNaN(y)) return '';
    return `${i && !Number.isNaN(points[i - 1][1]) ? 'L' : 'M'}${x} ${1 - y}h0`;
  });
  return svg('path', { class: `line ${classes}`, d: moves.join('') });
}

/** Level lines at the ticks of an upward axis. @param {Axis} y */
function gridLines(y) {
  return svg('path', { class: 'grid', d: y.ticks.map(([share]) => `M0 ${1 - share}h1`).join('') });
}

/**
 * A layer with a pixel per cell, stretched over the area.
 * @param {number} columns @param {number} rows
 * @param {(column: number, row: number) => number[] | null} colour Red, green, blue and alpha, to 255.
 */
function cellLayer(columns, rows, colour) {
  const canvas = having(document.createElement('canvas'), { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      image.data.set(colour(column, row) ?? [], 4 * (row * columns + column));
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}

/** The cell under the pointer. @param {HTMLElement} area @param {MouseEvent} event @param {number} columns @param {number} rows */
function cellAt(area, event, columns, rows) {
  const box = area.getBoundingClientRect();
  /** @param {number} share @param {number} count */
  const cell = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
  return [
    cell((event.clientX - box.left) / box.width, columns),
    cell((event.clientY - box.top) / box.height, rows),
  ];
}

/** In seconds, minutes or hours, whichever suits. @param {string} title @param {number} end In seconds. */
function timeAxis(title, end, most = 6) {
  const [unit, size] =
    end > 3 * 3600 ? ['h', 3600] : end > 1200 ? ['min', 60] : end < 0.1 ? ['ms', 1e-3] : ['s', 1];
  return linearAxis(`${title} (${unit})`, end / size, most);
}

/** The key to a scale of colours. @param {string} low @param {(share: number) => number[]} colour @param {string} high */
function ramp(low, colour, high) {
  return el(
    'div.ramp',
    low,
    cellLayer(55, 1, (column) => colour(column / 54)),
    high,
  );
}
