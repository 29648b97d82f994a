// A table that holds only the rows in view. The table stays put while a spacer scrolls under it.

const ROW_PX = 28; // as in tables.css
const ROWS_IN_VIEW = 14;
const ROWS_SHOWN_WHOLE = 20; // too few more to be worth scrolling for
const MAX_SCROLL_PX = 4e6; // browsers cap an element's height; past this a row gets less scrolling

/** @template Row @extends {Table<Row>} */
class LongTable extends Table {
  /**
   * @param {string} label
   * @param {Column<Row>[]} columns
   * @param {(element: HTMLElement, row: Row, index: number) => void} [decorate]
   */
  constructor(label, columns, decorate) {
    super(label, columns, decorate);
    this.first = 0;
    this.inView = ROWS_IN_VIEW;
    this.inViewOfMany = ROWS_IN_VIEW;
    /** Rows that wrap differ in height, and the page must not jump as they pass. */
    this.tallest = { width: 0, height: 0 };
    this.spacer = el('div');
    this.footer = el('p.rows');
    this.scroller.append(this.spacer);
    this.scroller.after(this.footer);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.inView = rows.length > ROWS_SHOWN_WHOLE ? this.inViewOfMany : ROWS_SHOWN_WHOLE;
    this.tallest.height = 0;
    this.scroller.classList.toggle('long', this.lastFirst() > 0);
    this.spacer.style.height = `${this.lastFirst() * this.rowScroll()}px`;
    setAttributes(this.table, { 'aria-rowcount': rows.length + 1 });
    this.scrollTo(this.first);
    return this;
  }

  /** Scrolls as little as will bring the row into view. @param {number} index */
  reveal(index) {
    this.scrollTo(Math.min(index, Math.max(this.first, index - this.inView + 1)));
  }

  /** Brings the row to the middle, unless it is in view or there is none. @param {number} index */
  centre(index) {
    const stay = index < 0 || (index >= this.first && index < this.first + this.inView);
    this.scrollTo(stay ? this.first : index - Math.floor(this.inView / 2));
  }

  /** @param {Row} row */
  pointAt(row) {
    this.centre(this.rows.indexOf(row));
    super.pointAt(row);
  }

  /** @param {number} first */
  scrollTo(first) {
    this.first = Math.max(0, Math.min(first, this.lastFirst()));
    this.draw();
    this.scroller.scrollTop = this.first * this.rowScroll();
  }

  draw() {
    const { first, rows } = this;
    const count = Math.min(this.inView, rows.length - first);
    fill(
      this.body,
      indexes(count).map((i) => having(this.drawRow(first + i), { 'aria-rowindex': first + i + 2 })),
    );
    const range = `Rows ${fixed(first + 1)} to ${fixed(first + count)} of ${fixed(rows.length)}`;
    this.footer.textContent = this.lastFirst() ? range : '';
    this.fit();
  }

  fit() {
    const { offsetHeight, clientHeight, clientWidth: width } = this.scroller;
    if (!width) return;
    const height = Math.max(this.table.offsetHeight, width === this.tallest.width ? this.tallest.height : 0);
    this.tallest = { width, height };
    this.view.style.height = this.lastFirst() ? `${height}px` : '';
    this.scroller.style.height = this.lastFirst() ? `${height + offsetHeight - clientHeight}px` : '';
    super.fit();
  }

  scrolls() {
    return this.lastFirst() > 0 || super.scrolls();
  }

  follow() {
    const first = Math.min(this.lastFirst(), Math.round(this.scroller.scrollTop / this.rowScroll()));
    if (first === this.first || !this.scroller.clientWidth) return super.follow();
    this.first = first;
    this.draw();
  }

  lastFirst() {
    return Math.max(0, this.rows.length - this.inView);
  }

  rowScroll() {
    return Math.min(ROW_PX, MAX_SCROLL_PX / this.rows.length);
  }
}
