// What surrounds the sections on every page: the navigation bar, the title and the theme.
import { button, el, having } from './dom.js';

/** @param {HTMLElement} target */
function sectionLink(target) {
  const link = having(el('a', target.querySelector('h2')?.textContent), { href: `#${target.id}` });
  // The address keeps naming the selected rank.
  link.addEventListener('click', (event) => {
    event.preventDefault();
    having(target, { tabindex: -1 }).focus({ preventScroll: true });
    target.scrollIntoView();
  });
  return link;
}

function themeSwitch() {
  const root = document.documentElement;
  const preference = matchMedia('(prefers-color-scheme: dark)');
  /** @param {boolean} dark */
  const use = (dark) => {
    root.classList.toggle('dark', dark);
    toggle.textContent = dark ? 'Light' : 'Dark';
  };
  const toggle = having(
    button('', () => use(!root.classList.contains('dark'))),
    { title: 'Change the theme' },
  );
  preference.addEventListener('change', () => use(preference.matches));
  use(preference.matches);
  return toggle;
}

/**
 * @param {object} page
 * @param {string} page.title
 * @param {string} page.version
 * @param {import('./dom.js').Content} page.lead What stands under the title.
 * @param {(HTMLElement | false | null)[]} page.sections
 */
export function showPage({ title, version, lead, sections }) {
  const present = /** @type {HTMLElement[]} */ (sections.filter(Boolean));
  addEventListener('beforeprint', () => {
    for (const folded of document.querySelectorAll('details:not(.screen)'))
      folded.toggleAttribute('open', true);
  });
  document.title = `${title} · rankscope`;
  document.body.append(
    el('nav', el('span.brand', 'rankscope'), el('div.links', present.map(sectionLink)), themeSwitch()),
    el(
      'main',
      el('header', el('h1', title), lead),
      present,
      el('footer', `Made by rankscope ${version}. This file holds all its data and uses no network.`),
    ),
  );
}
