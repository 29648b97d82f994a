// Small pieces that every page uses.

/**
 * What doc_chart() may name on a page that is not a run's report. Each chart's file adds its own.
 * @type {Record<string, (data: PageData) => HTMLElement | null>}
 */
const PAGE_CHARTS = {};

/** @param {string} title @param {Content} caption @param {Content[]} content */
function chart(title, caption, ...content) {
  return el('div.stack.chart', el('h3', title), caption && el('p.caption', caption), ...content);
}

/** Why there is nothing to show, or less than there might be. @param {Content[]} content */
function note(...content) {
  return el('p.note', ...content);
}

/** Names and values; those without a value are left out. @param {[string, Content][]} pairs */
function facts(pairs) {
  const present = pairs.filter(([, value]) => value);
  return el(
    'dl.facts',
    present.map(([name, value]) => el('div', el('dt', name), el('dd', value))),
  );
}

/** @param {string | null} text */
function code(text) {
  return text !== null && el('code', text);
}

/** A command, with a button that copies it. @param {string} text */
function copyable(text) {
  const block = el('pre', text);
  const copy = button('Copy', async () => {
    getSelection()?.selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = 'Copied';
    } catch {
      copy.textContent = 'Press Ctrl+C'; // a viewer may withhold the clipboard; the text is selected
    }
    setTimeout(() => (copy.textContent = 'Copy'), 2000);
  });
  return el('div.copyable', block, having(copy, { 'aria-live': 'polite' }));
}

/** Segments end to end. @param {[string, number][]} parts Each one's class and share of the width. */
function bar(...parts) {
  return el(
    'span.bar',
    parts.map(([kind, share]) => placed(el(`i.${kind}`), { width: share })),
  );
}

/** A figure with its bar, for a table cell. @param {string} text @param {[string, number][]} parts */
function measured(text, ...parts) {
  return el('span.measured', el('span', text), bar(...parts));
}

/** @param {[string, string][]} entries Each one's class and meaning. */
function legend(...entries) {
  return el(
    'ul.legend',
    entries.map(([kind, meaning]) => el('li', el(`i.${kind}`), meaning)),
  );
}

/** @param {string} kind @param {string} text */
function badge(kind, text) {
  return el(`span.badge.${kind}`, text);
}

const tip = el('div.tip');
addEventListener('scroll', () => tip.remove());

/** @param {HTMLElement} element @param {(event: MouseEvent) => string | null} describe */
function tooltip(element, describe) {
  element.addEventListener('pointerleave', () => tip.remove());
  element.addEventListener('pointermove', (event) => {
    tip.textContent = describe(event);
    if (!tip.textContent) return tip.remove();
    document.body.append(tip);
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
  });
  return element;
}
