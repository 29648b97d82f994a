// What surrounds the sections on every page: the navigation bar, the title and the theme.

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

/** @param {string} version @param {HTMLElement} header @param {HTMLElement[]} sections */
function showPage(version, header, sections) {
  addEventListener('beforeprint', () => {
    for (const folded of document.querySelectorAll('details')) folded.toggleAttribute('open', true);
  });
  document.title = `${header.querySelector('h1')?.textContent} · rankscope`;
  document.body.append(
    el('nav', el('span.brand', 'rankscope'), el('div.links', sections.map(sectionLink)), themeSwitch()),
    el(
      'main',
      header,
      sections,
      el('footer', `Made by rankscope ${version}. This file holds all its data and uses no network.`),
    ),
  );
}
