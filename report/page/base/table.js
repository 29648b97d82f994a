// Tables: plain ones, and long ones that hold only the rows in view.

/**
 * @template Row
 * @typedef {object} Column
 * @property {Content} title
 * @property {(row: Row) => Content} cell
 * @property {string} [kind] The cells' class, such as "text", "prose" or "wide" (with a bar).
 */

const ROW_PX = 28; // as in tables.css
const ROWS_IN_VIEW = 14;
const ROWS_IN_PRINT = 40;
const MAX_SCROLL_PX = 4e6; // browsers cap an element's height; past this a row gets less scrolling

/** @template Row @param {Column<Row>[]} columns */
function tableHead(columns) {
  return el(
    'thead',
    el(
      'tr',
      columns.map(({ kind, title }) => having(el(`th.${kind ?? ''}`, title), { scope: 'col' })),
    ),
  );
}

/** @template Row @param {Column<Row>[]} columns @param {Row} row */
function tableRow(columns, row) {
  return el(
    'tr',
    columns.map((column) => el(`td.${column.kind ?? ''}`, column.cell(row))),
  );
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @param {(row: Row) => string} [rowClass] */
function plainTable(columns, rows, rowClass) {
  const body = rows.map((row) => having(tableRow(columns, row), { class: rowClass?.(row) }));
  return el('div.table', el('table', tableHead(columns), el('tbody', body)));
}

/** @template Row */
class LongTable {
  /**
   * @param {string} label
   * @param {Column<Row>[]} columns
   * @param {(element: HTMLElement, row: Row, index: number) => void} [decorate]
   */
  constructor(label, columns, decorate) {
    this.columns = columns;
    this.decorate = decorate;
    /** @type {Row[]} */
    this.rows = [];
    this.first = 0;
    this.inView = ROWS_IN_VIEW;
    this.body = el('tbody');
    this.table = having(el('table', tableHead(columns), this.body), { 'aria-label': label });
    this.spacer = el('div.spacer');
    this.scroller = having(el('div.table.long', this.table, this.spacer), { tabindex: 0 });
    this.footer = el('p.rows');
    this.element = el('div', this.scroller, this.footer);
    this.scroller.addEventListener('scroll', () => this.follow());
    addEventListener('beforeprint', () => this.resize(ROWS_IN_PRINT));
    addEventListener('afterprint', () => this.resize(ROWS_IN_VIEW));
    new ResizeObserver(() => this.fit()).observe(this.table);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.spacer.style.height = `${this.lastFirst() * this.rowScroll()}px`;
    setAttributes(this.table, { 'aria-rowcount': rows.length + 1 });
    this.scrollTo(this.first);
    return this;
  }

  /** Scrolls as little as will bring the row into view. @param {number} index */
  reveal(index) {
    this.scrollTo(Math.min(index, Math.max(this.first, index - this.inView + 1)));
  }

  /** Brings the row to the middle, unless it is in view. @param {number} index */
  centre(index) {
    const inView = index >= this.first && index < this.first + this.inView;
    this.scrollTo(inView ? this.first : index - Math.floor(this.inView / 2));
  }

  /** @param {number} first */
  scrollTo(first) {
    this.first = Math.max(0, Math.min(first, this.lastFirst()));
    this.draw();
    this.fit();
    this.scroller.scrollTop = this.first * this.rowScroll();
  }

  draw() {
    const shown = this.rows.slice(this.first, this.first + this.inView);
    fill(
      this.body,
      shown.map((row, i) => {
        const element = having(tableRow(this.columns, row), { 'aria-rowindex': this.first + i + 2 });
        this.decorate?.(element, row, this.first + i);
        return element;
      }),
    );
    const range = `Rows ${fixed(this.first + 1)} to ${fixed(this.first + shown.length)} of ${fixed(this.rows.length)}`;
    this.footer.textContent = this.lastFirst() ? range : '';
  }

  /** The table stays put while the spacer scrolls under it, so the scroller is as tall as the table. */
  fit() {
    const scrollbar = this.scroller.offsetHeight - this.scroller.clientHeight;
    this.scroller.style.height = this.lastFirst() ? `${this.table.offsetHeight + scrollbar}px` : '';
  }

  follow() {
    const first = Math.min(this.lastFirst(), Math.round(this.scroller.scrollTop / this.rowScroll()));
    if (first === this.first || this.inView !== ROWS_IN_VIEW) return;
    this.first = first;
    this.draw();
  }

  /** @param {number} inView */
  resize(inView) {
    this.inView = inView;
    this.show(this.rows);
  }

  lastFirst() {
    return Math.max(0, this.rows.length - this.inView);
  }

  rowScroll() {
    return Math.min(ROW_PX, MAX_SCROLL_PX / this.rows.length);
  }
}
