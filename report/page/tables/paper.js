// Paper does not scroll or unfold. So each table is drawn again for it, and says what it leaves out.

const PAPER_PX = 930; // within a card, on A4 or Letter at the zoom of print.css
const ROWS_PRINTED_WHOLE = 120;
const ROWS_PRINTED_OF_MORE = 40;

/** @template Row @param {Table<Row>} table @param {number[]} chosen Indexes of columns. @param {number} rows */
function paperTable(table, chosen, rows) {
  const columns = chosen.map((i) => table.columns[i]);
  // Plain words, as Chromium leaves buttons out where it repeats the titles on a new sheet.
  const titles = chosen.map((i) =>
    el(`th.${table.columns[i].kind ?? ''}`, table.head.children[i].textContent),
  );
  const body = indexes(rows).map((index) => table.drawRow(index, columns));
  for (const row of body) row.removeAttribute('id');
  return el('table', el('thead', el('tr', titles)), el('tbody', body));
}

/** Sets of columns that fit the paper, each led by the rows' names. @param {number[]} widths */
function columnSets([names, ...others]) {
  const sets = [[0]];
  let used = names;
  others.forEach((width, i) => {
    if (used + width > PAPER_PX + 1 && used > names) [sets[sets.length], used] = [[0], names];
    sets[sets.length - 1].push(i + 1);
    used += width;
  });
  return sets;
}

/** @template Row @param {Table<Row>} table */
function drawOnPaper(table) {
  const { paper, columns, rows } = table;
  const count = rows.length > ROWS_PRINTED_WHOLE ? ROWS_PRINTED_OF_MORE : rows.length;
  const whole = paperTable(table, indexes(columns.length), count);
  fill(paper, whole);
  paper.style.cssText = `display: block; position: absolute; width: ${PAPER_PX}px`;
  const sets = columnSets(
    [...whole.querySelectorAll('thead tr > *')].map((title) => title.getBoundingClientRect().width),
  );
  paper.style.cssText = '';
  fill(
    paper,
    sets.length > 1 ? sets.map((chosen) => paperTable(table, chosen, count)) : whole,
    count < rows.length &&
      note(`Only the first ${count} of ${fixed(rows.length)} rows are printed. The HTML file has them all.`),
  );
}

function preparePrinting() {
  /** @type {Element[]} */
  let unfolded = [];
  addEventListener('beforeprint', () => {
    unfolded = [...unfolded, ...document.querySelectorAll('main details:not([open])')];
    for (const details of unfolded) details.toggleAttribute('open', true);
    tablesOnPage().forEach(drawOnPaper);
  });
  addEventListener('afterprint', () => {
    for (const details of unfolded.splice(0)) details.toggleAttribute('open', false);
    for (const table of tablesOnPage()) {
      fill(table.paper);
      table.show(table.rows); // a hidden scroller may forget its place
    }
  });
}
