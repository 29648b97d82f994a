// Draws the blocks that the sections declare. Nothing here knows any one section.

const TABLES_OF_CHARTS = /^(rank-panels$|summary-)/; // their own scripts draw these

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

/** @param {CardBlock} card @param {Run | null} run */
function drawCard(card, run) {
  const heading = [
    badge(card.style, card.badge),
    el('h3', card.title),
    card.remark && el('span.quiet', capitalized(card.remark)),
    el('span.quiet', code(card.id)),
  ];
  const body = [
    card.text && el('p.evidence', sentence(card.text, run)),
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
      return TABLES_OF_CHARTS.test(block.id ?? '') ? null : drawTable(block, run);
    case 'card':
      return drawCard(block, run);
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
  // Tables and charts come first, as they name the places that sentences link to. The topology has the last word.
  const early = new Map(
    ['table', 'chart']
      .flatMap((kind) => data.blocks.filter((block) => block.kind === kind))
      .map((block) => [block, drawBlock(block, run, data)]),
  );
  for (const block of data.blocks) {
    if (block.kind === 'title')
      header.append(el('h1', breakable(block.text ?? 'Run')), el('p.quiet', breakable(block.remark ?? '')));
    else if (block.kind === 'section') open(block.id, block.text, block.remark);
    else {
      if (block.kind === 'headline') open('verdict', 'Verdict', null);
      const element = early.has(block) ? early.get(block) : drawBlock(block, run, data);
      if (element) add(element);
    }
  }
  return { header, sections };
}
