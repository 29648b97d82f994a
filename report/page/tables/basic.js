// Tables. One that is wider than its place scrolls under its rows' names, and says so.

/**
 * @template Row
 * @typedef {object} Column
 * @property {Content} title
 * @property {(row: Row) => Content} cell
 * @property {string} [kind] The cells' class, such as "text", "share" or "wide" (the last two with a bar).
 * @property {(row: Row) => number | string} [order] What a SearchableTable sorts by. It also searches text.
 */

const CELL_PADDING_PX = 4; // the least that tables.css gives

/** @type {WeakMap<Element, Table<any>>} */
const TABLES = new WeakMap();

function tablesOnPage() {
  return [...document.querySelectorAll('.tabular')].flatMap((element) => TABLES.get(element) ?? []);
}

/** Tables follow their own size a frame later. This is for when the page must be measured now. */
function fitTables() {
  for (const table of tablesOnPage()) table.fit();
}

/** @template Row */
class Table {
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
    /** The row that a link led to. @type {Row | undefined} */
    this.pointed = undefined;
    this.head = el('tr');
    this.body = el('tbody');
    this.table = having(el('table', el('thead', this.head), this.body), { 'aria-label': label || null });
    this.view = el('div.view', this.table);
    this.scroller = el('div.table', this.view);
    this.columnRange = el('span');
    this.left = having(
      button('←', () => this.turn(-1)),
      { 'aria-label': 'Earlier columns' },
    );
    this.right = having(
      button('→', () => this.turn(1)),
      { 'aria-label': 'Later columns' },
    );
    this.sideways = having(el('div.sideways', this.columnRange, this.left, this.right), { hidden: '' });
    this.paper = el('div.paper');
    const ruler = el('div'); // changes only in width, where the scroller's height is ours to set
    this.element = el('div.tabular', ruler, this.sideways, this.scroller, this.paper);
    TABLES.set(this.element, this);
    this.scroller.addEventListener('scroll', () => this.follow());
    this.table.addEventListener('focusin', ({ target }) => this.uncover(/** @type {Element} */ (target)));
    const sizes = new ResizeObserver(() => this.fit());
    for (const element of [ruler, this.table]) sizes.observe(element);
    this.setColumns(columns);
  }

  /** Call show() or draw() next. @param {Column<Row>[]} columns */
  setColumns(columns) {
    this.columns = columns;
    fill(
      this.head,
      columns.map(({ kind, title }) =>
        title ? having(el(`th.${kind ?? ''}`, title), { scope: 'col' }) : el(`td.${kind ?? ''}`),
      ),
    );
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.draw();
    return this;
  }

  /** @param {number} index @param {Column<Row>[]} columns */
  drawRow(index, columns = this.columns) {
    const row = this.rows[index];
    const element = el(
      row === this.pointed ? 'tr.pointed' : 'tr',
      columns.map((column) => el(`td.${column.kind ?? ''}`, column.cell(row))),
    );
    this.decorate?.(element, row, index);
    return element;
  }

  draw() {
    fill(
      this.body,
      this.rows.map((_, index) => this.drawRow(index)),
    );
    this.fit();
  }

  /** Marks a row, and takes the reader there. @param {Row} row */
  pointAt(row) {
    this.pointed = row;
    this.draw();
    goTo(this.body.querySelector('.pointed') ?? this.element, 'center');
  }

  follow() {
    this.markColumns();
  }

  fit() {
    if (!this.scroller.clientWidth) return;
    const { scrollWidth, clientWidth } = this.scroller;
    this.sideways.hidden = scrollWidth <= clientWidth;
    if (this.scrolls() && !this.table.hasAttribute('tabindex')) this.scroller.tabIndex = 0;
    else this.scroller.removeAttribute('tabindex');
    this.markColumns();
  }

  scrolls() {
    return !this.sideways.hidden;
  }

  /** How far each column after the first reaches under the rows' names, and past the right edge. */
  overhangs() {
    const [names, ...others] = [...this.head.children].map((cell) => cell.getBoundingClientRect());
    const edge = this.scroller.getBoundingClientRect().left + this.scroller.clientWidth;
    return others.map(({ left, right, width }) => ({
      before: width && names.right - left,
      after: width && right - edge,
    }));
  }

  /**
   * A column that is not wholly in view is left blank, as the rest of "18.56" would read as "8.56". One that is
   * wider than the view can never be, and stays.
   */
  markColumns() {
    const overhangs = this.sideways.hidden ? [] : this.overhangs();
    const cut = overhangs.map(
      ({ before, after }) => Math.max(before, after) > CELL_PADDING_PX && before + after <= CELL_PADDING_PX,
    );
    for (const row of [this.head, ...this.body.children])
      [...row.children].forEach((cell, i) => cell.classList.toggle('cut', cut[i - 1] ?? false));
    const earlier = overhangs.filter(({ before }) => before > CELL_PADDING_PX).length;
    const later = overhangs.filter(({ after }) => after > CELL_PADDING_PX).length;
    this.columnRange.textContent = counted(earlier + later, 'more column');
    this.element.classList.toggle('more-left', earlier > 0);
    this.element.classList.toggle('more-right', later > 0);
    setAttributes(this.left, { 'aria-disabled': !earlier });
    setAttributes(this.right, { 'aria-disabled': !later });
  }

  /** @param {Element} control Has just got the focus, and may lie in a column that is blank. */
  uncover(control) {
    const { before = 0, after = 0 } =
      this.overhangs()[(control.closest('th')?.cellIndex ?? control.closest('td')?.cellIndex ?? 0) - 1] ?? {};
    this.scroller.scrollLeft += before > 0 ? -before : Math.max(0, after);
  }

  /** Brings in the next columns on the left (-1) or the right (1). @param {number} sign */
  turn(sign) {
    const overhangs = this.overhangs();
    const next =
      sign > 0
        ? overhangs.find(({ after }) => after > CELL_PADDING_PX)
        : overhangs.reverse().find(({ before }) => before > CELL_PADDING_PX);
    if (next)
      this.scroller.scrollLeft +=
        sign > 0 ? Math.max(-next.before, next.after) : Math.min(next.after, -next.before);
    this.markColumns();
  }
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @param {(row: Row) => string} [rowClass] */
function plainTable(columns, rows, rowClass) {
  return new Table('', columns, (element, row) => setAttributes(element, { class: rowClass?.(row) })).show(
    rows,
  ).element;
}
