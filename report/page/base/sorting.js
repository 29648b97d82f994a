// Tables that a click on a column's title sorts.

const SORTABLE_TABLES = ['functions', 'modules', 'sites', 'regions'];

/** What follows a number in a cell, as base/units.h writes it. @type {Record<string, number>} */
const UNIT_SIZES = {
  ...{ ns: 1e-9, us: 1e-6, ms: 1e-3, min: 60, h: 3600, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15 },
  ...{ KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50 },
};

/** @param {Cell} cell */
function cellText(cell) {
  return typeof cell === 'string' ? cell : cell[0];
}

/** A cell without a number comes after all others. @param {Cell} cell */
function cellAmount(cell) {
  const [, digits, unit] = /^<?([+-]?[\d.]+) ?(\w*)/.exec(cellText(cell)) ?? [];
  return digits ? Number(digits) * (UNIT_SIZES[unit] ?? 1) : -Number.MAX_VALUE;
}

/**
 * Numbers are sorted largest first, and text from A; a second click turns the order round.
 * @param {TableBlock} block @param {Column<Cell[]>[]} drawn Its columns.
 */
function sortableTable({ id, columns, rows }, drawn) {
  let [sortedBy, descending] = [-1, false];
  /** @param {number} index */
  const sort = (index) => {
    const isText = ['text', 'code'].includes(columns[index].layout);
    descending = index === sortedBy ? !descending : !isText;
    sortedBy = index;
    /** @param {Cell} a @param {Cell} b */
    const order = (a, b) =>
      isText
        ? cellText(a).localeCompare(cellText(b), 'en', { numeric: true })
        : cellAmount(a) - cellAmount(b);
    table.show([...rows].sort((a, b) => (descending ? -1 : 1) * order(a[index], b[index]))).scrollTo(0);
    table.table.querySelectorAll('th').forEach((title, i) => {
      if (i === index) title.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
      else title.removeAttribute('aria-sort');
    });
  };
  /** @type {LongTable<Cell[]>} */
  const table = new LongTable(
    id ?? '',
    drawn.map((column, i) => ({
      ...column,
      title: column.title && button(column.title, () => sort(i), 'link'),
    })),
  );
  return table.show(rows).element;
}
