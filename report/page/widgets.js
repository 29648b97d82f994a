// Small pieces that every page uses.
import { button, el, having, placed } from './dom.js';

/** @typedef {import('./dom.js').Content} Content */

/** @param {string} id @param {string} title Also its link in the navigation bar. @param {Content[]} content */
export function section(id, title, ...content) {
  return having(el('section', el('h2', title), ...content), { id });
}

/** @param {string} title @param {Content} caption @param {Content[]} content */
export function card(title, caption, ...content) {
  return el('div.card', title && el('h3', title), caption && el('p.caption', caption), ...content);
}

/** Why there is nothing to show, or less than there might be. @param {Content[]} content */
export function note(...content) {
  return el('p.note', ...content);
}

/** @param {string} title @param {Content[]} content */
export function banner(title, ...content) {
  return el('div.banner', el('strong', title), ' ', ...content);
}

/** Names and values; those without a value are left out. @param {[string, Content][]} pairs */
export function facts(pairs, classes = '') {
  const known = pairs.filter(([, value]) => value);
  return el(
    `dl.facts.${classes}`,
    known.map(([name, value]) => el('div', el('dt', name), el('dd', value))),
  );
}

/** @param {string} name @param {string} value @param {Content} [meaning] */
export function tile(name, value, meaning) {
  return el('div.tile', el('span.name', name), el('strong', value), el('span.meaning', meaning));
}

/** @param {string | null} text */
export function code(text) {
  return text !== null && el('code', text);
}

/** A command, with a button that copies it. @param {string} text */
export function copyable(text) {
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
export function bar(...parts) {
  return el(
    'span.bar',
    parts.map(([kind, share]) => placed(el(`i.${kind}`), { width: share })),
  );
}

/** A figure with its bar, for a table cell. @param {string} text @param {[string, number][]} parts */
export function measured(text, ...parts) {
  return el('span.measured', el('span', text), bar(...parts));
}

/** @param {[string, string][]} entries Each one's class and meaning. */
export function legend(...entries) {
  return el(
    'ul.legend',
    entries.map(([kind, meaning]) => el('li', el(`i.${kind}`), meaning)),
  );
}

/** @param {string} kind @param {string} [text] */
export function badge(kind, text = kind) {
  return el(`span.badge.${kind}`, text);
}

const tip = el('div.tip');
addEventListener('scroll', () => tip.remove());

/** @param {HTMLElement} element @param {(event: MouseEvent) => string | null} describe */
export function tooltip(element, describe) {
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
