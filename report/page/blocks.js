// Draws the blocks that the sections declare. Nothing here knows any one section.

const PLAIN_ROWS = 60; // a longer table scrolls
const WRAPPING_CELL = /^(?=.* ).{15}|.{25}/; // in a plain table: a phrase, or a very long word

const CODE = /(?<![^\s(])`[^`]+`/;
/** Not as in "give each rank 2 cores", nor another communicator's. */
const RANK = /(?<!\b(?:each|every|per|a) )\b[Rr]ank \d+(?![\d-]|[.,]\d| \(of another)/;

/** Text with links for "rank 3", and code for what stands in backticks. @param {Words} text @param {Run | null} run */
function sentence(text, run) {
  return (text ?? '').split(new RegExp(`(${CODE.source}|${RANK.source})`)).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith('`')) return code(piece.slice(1, -1));
    return run?.link(Number(piece.slice('rank '.length)), piece) ?? piece;
  });
}

/** Figures that are all numbers stand as tiles. @param {FiguresBlock} block @param {Run | null} run */
function drawFigures({ figures }, run) {
  if (figures.every(({ layout }) => layout === 'number' || layout === 'percent'))
    return el(
      'div.tiles',
      figures.map(({ label, text, remark, style }) =>
        el(
          'div.tile',
          el('span.name', capitalized(label.trim())),
          el(`strong.${style}`, text),
          el('span.meaning', sentence(remark, run)),
        ),
      ),
    );
  return facts(
    figures.map(({ label, text, remark, layout, style }) => [
      label,
      el(`span.${style}`, layout === 'code' ? code(text) : sentence(text, run), remark && ` (${remark})`),
    ]),
  );
}

/** @param {Cell} cell @param {Layout} layout @param {Run | null} run */
function drawCell(cell, layout, run) {
  const [text, style] = typeof cell === 'string' ? [cell, ''] : cell;
  if (layout === 'bar') {
    const [useful, waiting] = text.split(' ').map(Number);
    return known(waiting) && bar(['useful', useful], ['mpi', waiting]);
  }
  if (layout === 'percent' && /^[\d<][\d.]*%$/.test(text))
    return measured(text, ['neutral', parseFloat(text) / 100]);
  return el(
    `span.${style}.${WRAPPING_CELL.test(text) ? 'wraps' : ''}`,
    /\brank \d+$/.test(text) ? sentence(text, run) : text,
  );
}

/** A row that starts with the selected rank's host is marked. @param {TableBlock} block @param {Run | null} run */
function drawTable(block, run) {
  const { id, columns, rows } = block;
  const kinds = { text: 'text', code: 'prose', number: '', percent: '', bar: 'wide' };
  /** @type {Column<Cell[]>[]} */
  const drawn = columns.map(({ label, layout }, i) => ({
    title: label,
    kind: kinds[layout],
    cell: (row) => drawCell(row[i], layout, run),
  }));
  if (run && SORTABLE_TABLES.includes(id ?? '')) return sortableTable(block, drawn);
  const shownColumns = () =>
    id === 'calls' && run && run.selected !== NONE ? [...drawn, ownCallTime(run)] : drawn;
  /** @param {Cell[]} row */
  const isSelected = ([first]) => first === run?.host(run.selected);
  if (rows.length > (run && id !== 'calls' ? ROWS_IN_VIEW : PLAIN_ROWS) && id !== 'figures') {
    const table = new LongTable(id ?? '', drawn, (element, row) =>
      element.classList.toggle('selected', isSelected(row)),
    ).show(rows);
    run?.watch(() => table.centre(rows.findIndex(isSelected)));
    return table.element;
  }
  const holder = el('div');
  const draw = () =>
    fill(
      holder,
      plainTable(shownColumns(), rows, (row) => (isSelected(row) ? 'selected' : '')),
    );
  if (run) run.watch(draw);
  else draw();
  return holder;
}

/** @param {CardBlock} card @param {Run | null} run */
function drawCard(card, run) {
  const heading = [
    badge(card.style, card.badge),
    el('h3', card.title),
    card.remark && el('span.quiet', capitalized(card.remark)),
    el('span.quiet', code(card.id)),
  ];
  const body = [
    el('p', sentence(card.text, run)),
    card.fix && el('p', el('strong', 'Fix: '), sentence(card.fix, run)),
    card.command && copyable(card.command),
  ];
  return card.folded
    ? el('details.card.finding.folded', el('summary.toolbar', heading), el('div.stack', body))
    : el(`div.card.finding.${card.style}`, el('div.toolbar', heading), body);
}

/** @param {Block} block @param {Run | null} run @param {PageData} data */
function drawBlock(block, run, data) {
  switch (block.kind) {
    case 'figures':
      return drawFigures(block, run);
    case 'table':
      return drawTable(block, run);
    case 'headline':
      return el(`p.headline.${block.style}`, sentence(block.text, run));
    case 'heading':
      return el('h3', block.text, block.remark && el('span.quiet', `: ${block.remark}`));
    case 'command':
      return copyable(block.text?.trimEnd() ?? '');
    case 'chart':
      return drawChart(block.id ?? '', run, data);
    default:
      return el({ warning: 'p.banner', quiet: 'p.note' }[block.style] ?? 'p', sentence(block.text, run));
  }
}

/** The page's header and its sections. The headline opens the first. @param {PageData} data @param {Run | null} run */
function drawBlocks(data, run) {
  const header = el('header');
  /** @type {HTMLElement[]} */
  const sections = [];
  /** @param {Words} id @param {Words} title @param {Words} remark */
  const open = (id, title, remark) =>
    sections.push(
      having(el('section', el('h2', title), remark && el('p.caption', capitalized(remark))), { id }),
    );
  /** Each heading starts a new panel. @param {HTMLElement} element */
  const add = (element) => {
    const section = sections[sections.length - 1];
    if (!section || element.matches('.card')) return (section ?? header).append(element);
    if (element.matches('h3, .chart') || !section.lastElementChild?.matches('.panel:not(:has(> .chart))'))
      section.append(el('div.card.panel'));
    section.lastElementChild?.append(element);
  };
  for (const block of data.blocks) {
    if (block.kind === 'title') header.append(el('h1', block.text ?? 'Run'), el('p.quiet', block.remark));
    else if (block.kind === 'section') open(block.id, block.text, block.remark);
    else {
      if (block.kind === 'headline') open('verdict', 'Verdict', null);
      const element = block.kind === 'card' ? drawCard(block, run) : drawBlock(block, run, data);
      if (element) add(element);
    }
  }
  return { header, sections };
}
