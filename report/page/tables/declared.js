// The tables that sections declare. Their cells arrive as words.

const SORTABLE_TABLES = ['functions', 'modules', 'sites', 'regions'];
const TABLES_KEPT_WHOLE = ['figures', 'calls']; // the first has headings among its rows
const SHARE = /^[\d<][\d.]*%$/; // not a change, such as "+5%"

/** A table's column that a sentence's link may lead to. @type {Record<string, [keyof PLACES, string]>} */
const NAME_COLUMNS = {
  functions: ['function', 'Function'],
  regions: ['function', 'Region'],
  calls: ['function', 'Call'],
  sites: ['function', 'Called from'],
  hosts: ['node', 'Host'],
};

/** What follows a number in a cell, as base/units.h writes it. @type {Record<string, number>} */
const UNIT_SIZES = {
  ...{
    ns: 1e-9,
    us: 1e-6,
    ms: 1e-3,
    min: 60,
    h: 3600,
    days: 86400,
    k: 1e3,
    M: 1e6,
    G: 1e9,
    T: 1e12,
    P: 1e15,
  },
  ...{ KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50 },
};

/** @param {Cell} cell */
function cellText(cell) {
  return typeof cell === 'string' ? cell : cell[0];
}

/** NaN if it has no number. @param {Cell} cell */
function cellAmount(cell) {
  const [, digits, unit] = /^<?([+-]?[\d.]+) ?(\w*)/.exec(cellText(cell)) ?? [];
  return Number(digits) * (UNIT_SIZES[unit] ?? 1);
}

/** @param {Cell} cell @param {Layout} layout @param {Run | null} run */
function drawCell(cell, layout, run) {
  const [text, style] = typeof cell === 'string' ? [cell, ''] : cell;
  if (layout === 'bar') {
    const [useful, waiting] = text.split(' ').map(Number);
    return known(waiting) && bar(['useful', useful], ['mpi', waiting]);
  }
  if (layout === 'percent' && SHARE.test(text)) return measured(text, ['neutral', parseFloat(text) / 100]);
  const [, lead, rank] = /^(|.* )rank (\d+)$/.exec(text) ?? [];
  if (run && rank) return el(`span.${style}`, lead, run.link(Number(rank)));
  const element = text === '-' ? having(el('span.quiet', DASH), { title: 'Unknown' }) : wrapping(text);
  if (/ --?\w/.test(text)) fill(element, wholeWords(text)); // a command
  element.classList.add(...[style, text.startsWith('  ') ? 'indented' : ''].filter(Boolean));
  return element;
}

/** @param {TableBlock} block @param {Table<Cell[]>} table */
function offerRows({ id, columns, rows }, table) {
  const [kind, label] = NAME_COLUMNS[id ?? ''] ?? [];
  const at = columns.findIndex((column) => column.label === label);
  for (const row of at < 0 ? [] : rows) {
    const text = cellText(row[at]);
    const name = id === 'sites' ? text.split(/ \(| < |, via /)[0] : text;
    if (!PLACES[kind].has(name) || id === 'functions') PLACES[kind].set(name, () => table.pointAt(row));
  }
}

/** A row that starts with the selected rank's host is marked. @param {TableBlock} block @param {Run | null} run */
function drawTable(block, run) {
  const [id, { rows }] = [block.id ?? '', block];
  const kinds = { text: 'text', code: 'text', number: '', percent: 'share', bar: 'wide' };
  /** @type {Column<Cell[]>[]} */
  const columns = block.columns.map(({ label, layout: declared }, i) => {
    const layout = id === 'figures' && i > 0 ? 'number' : declared; // there each row has its own unit
    return {
      title: label,
      kind: kinds[layout],
      cell: (row) => drawCell(row[i], layout, run),
      order: (row) => (kinds[layout] === 'text' ? cellText(row[i]) : cellAmount(row[i])),
    };
  });
  /** @param {Cell[]} row */
  const isSelected = ([first]) => first === run?.host(run.selected);
  /** @param {HTMLElement} element @param {Cell[]} row */
  const mark = (element, row) => element.classList.toggle('selected', isSelected(row));
  const searchable =
    SORTABLE_TABLES.includes(id) || (rows.length > ROWS_SHOWN_WHOLE && !TABLES_KEPT_WHOLE.includes(id));
  const table = searchable
    ? new SearchableTable(id, columns, rows, mark)
    : new Table(id, columns, mark).show(rows);
  run?.watch(() => {
    if (id === 'calls') table.setColumns(run.selected === NONE ? columns : [...columns, ownCallTime(run)]);
    if (table instanceof LongTable) table.centre(table.rows.findIndex(isSelected));
    else table.draw();
  });
  offerRows(block, table);
  return table.element;
}
