// What surrounds the sections on every page: the navigation bar, the title and the theme.

const THEME_KEY = 'rankscope-theme';

/** The links that do not fit the bar stand in a menu at its end. @param {HTMLElement[]} sections */
function sectionLinks(sections) {
  const links = sections.map((section) =>
    having(el('a', section.querySelector('h2')?.textContent), { href: `#${section.id}` }),
  );
  const [row, menu, opener] = [el('div.links'), el('div.menu'), el('summary', 'More')];
  const more = el('details', opener, menu);
  const close = () => more.toggleAttribute('open', false);
  const arrange = () => {
    const giveBack = focusKeeper(row);
    fill(row, links);
    for (const link of [...links].reverse()) {
      if (row.scrollWidth <= row.clientWidth) break;
      row.append(more);
      menu.prepend(link);
    }
    giveBack();
  };
  addEventListener('click', ({ target }) => target !== opener && close(), true);
  addEventListener('focusin', ({ target }) => more.contains(/** @type {Node} */ (target)) || close());
  more.addEventListener('keydown', (event) => {
    if (event.key !== 'Escape' || !more.hasAttribute('open')) return;
    event.stopPropagation();
    close();
    opener.focus();
  });
  new ResizeObserver(arrange).observe(row);
  return row;
}

/** A viewer that shows the page in a sandbox withholds the storage. @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function themeSwitch() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  /** @param {boolean} dark */
  const use = (dark) => {
    root.classList.toggle('dark', dark);
    toggle.textContent = dark ? 'Light' : 'Dark';
  };
  // Switching back to the system's theme follows the system again.
  const change = () => {
    const dark = !root.classList.contains('dark');
    use(dark);
    withStorage((storage) =>
      storage.setItem(THEME_KEY, dark === system.matches ? '' : dark ? 'dark' : 'light'),
    );
  };
  const restore = () => {
    const chosen = withStorage((storage) => storage.getItem(THEME_KEY));
    use(chosen ? chosen === 'dark' : system.matches);
  };
  const toggle = having(button('', change), { title: 'Change the theme' });
  system.addEventListener('change', restore);
  restore();
  return toggle;
}

/** @param {string} version @param {HTMLElement} header @param {HTMLElement[]} sections */
function showPage(version, header, sections) {
  document.title = `${header.querySelector('h1')?.textContent} · rankscope`;
  header.append(addressNotice);
  document.body.append(
    el('nav', el('span.brand', 'rankscope'), sectionLinks(sections), themeSwitch()),
    el(
      'main',
      header,
      sections,
      el('footer', `Made by rankscope ${version}. This file holds all its data and uses no network.`),
    ),
  );
  fitTables();
  preparePrinting();
}
