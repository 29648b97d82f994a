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
    present.map(([name, value]) => el('div', el('dt', breakable(name)), el('dd', value))),
  );
}

/** @param {string} label @param {() => string} text @param {() => string} otherwise Says what to do if the viewer withholds the clipboard. */
function copyButton(label, text, otherwise) {
  const copy = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text());
      copy.textContent = 'Copied';
    } catch {
      copy.textContent = otherwise();
    }
    setTimeout(() => (copy.textContent = label), 2000);
  });
  return having(copy, { 'aria-live': 'polite' });
}

/** A command, with a button that copies it. @param {string} text */
function copyable(text) {
  const block = el('pre', wholeWords(text));
  const select = () => {
    getSelection()?.selectAllChildren(block);
    return 'Press Ctrl+C';
  };
  return el(
    'div.copyable',
    block,
    copyButton('Copy', () => text, select),
  );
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
for (const type of ['scroll', 'click', 'keydown', 'focusout'])
  addEventListener(type, () => tip.remove(), true);

/** @param {string | null} text @param {number} x @param {number} y */
function showTip(text, x, y) {
  tip.textContent = text;
  if (!text) return tip.remove();
  document.body.append(tip);
  tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(y + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

/**
 * Words that do not depend on the pointer's place also show when the keyboard reaches the element.
 * @param {HTMLElement} element @param {string | ((event: MouseEvent) => string | null)} words
 */
function tooltip(element, words) {
  element.addEventListener('pointerleave', () => tip.remove());
  element.addEventListener('pointermove', (event) =>
    showTip(typeof words === 'string' ? words : words(event), event.clientX, event.clientY),
  );
  element.addEventListener('keyup', ({ key }) => {
    const { left, bottom } = element.getBoundingClientRect();
    if (typeof words === 'string' && key !== 'Escape') showTip(words, left, bottom - 10);
  });
  return element;
}
