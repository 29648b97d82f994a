// Tables that a click on a column's title sorts, and that a filter narrows once they are long.

/**
 * A column's title. A second click turns the order round.
 * @param {Content} title @param {boolean} descendingFirst @param {(descending: boolean) => void} sort
 */
function sortButton(title, descendingFirst, sort) {
  const turn = () => {
    const header = /** @type {HTMLElement} */ (sorter.parentElement);
    const was = header.getAttribute('aria-sort');
    const descending = was ? was === 'ascending' : descendingFirst;
    header.parentElement?.querySelector('[aria-sort]')?.removeAttribute('aria-sort');
    header.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    sort(descending);
  };
  const sorter = button(title, turn, 'link');
  return sorter;
}

/** @param {string} label @param {(text: string) => void} narrow */
function searchBox(label, narrow) {
  const box = having(document.createElement('input'), {
    type: 'search',
    placeholder: label,
    'aria-label': label,
  });
  box.addEventListener('input', () => narrow(box.value));
  return box;
}

/** It is printed too, to say what a narrowed table leaves out. */
function searchStatus() {
  return having(note(), { role: 'status' });
}

/** @param {number} found @param {string} among @param {string} text What was typed. */
function matchWords(found, among, text) {
  return found ? `“${text}” finds ${fixed(found)} of ${among}.` : `Nothing matches “${text}”.`;
}

const TALL_TEXT = 60; // characters, which wrap over several lines
const NAME_ORDER = new Intl.Collator('en', { numeric: true });

/** Unknown goes last either way. @param {boolean} descending */
function inOrder(descending) {
  /** @param {number | string} a @param {number | string} b */
  return (a, b) => {
    if (typeof a === 'string' || typeof b === 'string')
      return (descending ? -1 : 1) * NAME_ORDER.compare(`${a}`, `${b}`);
    return known(a) && known(b) ? (descending ? b - a : a - b) : Number(known(b)) - Number(known(a));
  };
}

/** @template Row @extends {LongTable<Row>} */
class SearchableTable extends LongTable {
  /**
   * @param {string} label @param {Column<Row>[]} columns @param {Row[]} rows
   * @param {(element: HTMLElement, row: Row, index: number) => void} [decorate]
   */
  constructor(label, columns, rows, decorate) {
    super(label, columns, decorate);
    this.all = [...rows];
    this.box = searchBox(`Filter ${label}`, () => this.narrow());
    this.status = searchStatus();
    this.box.addEventListener(
      'keydown',
      ({ key }) => key === 'Enter' && this.rows.length > 0 && super.pointAt(this.rows[0]),
    );
    if (rows.length > ROWS_SHOWN_WHOLE) this.element.prepend(el('div.toolbar', this.box, this.status));
    this.setColumns(columns.map((column) => ({ ...column, title: this.sorter(column) })));
    // A scroller that is taller than a phone's screen would take every swipe.
    if (rows.slice(0, ROWS_IN_VIEW).some((row) => this.textsOf(row).some(({ length }) => length > TALL_TEXT)))
      this.inViewOfMany = ROWS_IN_VIEW / 2;
    this.show(this.all);
  }

  /** @param {Row} row */
  textsOf(row) {
    return this.columns.map(({ order }) => order?.(row)).filter((text) => typeof text === 'string');
  }

  /** Numbers are sorted largest first, and text from A. @param {Column<Row>} column */
  sorter({ title, order }) {
    if (!title || !order || this.all.length < 2) return title;
    return sortButton(title, typeof order(this.all[0]) === 'number', (descending) => {
      const compare = inOrder(descending);
      this.all.sort((a, b) => compare(order(a), order(b)));
      this.narrow();
    });
  }

  /** To the rows whose text has every word that was typed. */
  narrow() {
    const typed = this.box.value.trim();
    const words = typed.toLowerCase().split(/\s+/);
    /** @param {Row} row */
    const matches = (row) =>
      words.every((word) => this.textsOf(row).some((text) => text.toLowerCase().includes(word)));
    this.first = 0;
    this.show(typed ? this.all.filter(matches) : this.all);
    this.status.textContent = typed && matchWords(this.rows.length, counted(this.all.length, 'row'), typed);
  }

  /** @param {Row} row */
  pointAt(row) {
    this.box.value = '';
    this.narrow();
    super.pointAt(row);
  }
}
