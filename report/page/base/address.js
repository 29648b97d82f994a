// The end of the page's address names a section, a rank, a node or a function. Links in the page do the same.

/** What a name leads to. Tables and charts add the names that they can show. */
const PLACES = {
  /** @type {Map<string, () => void>} */
  node: new Map(),
  /** Also MPI calls and regions. @type {Map<string, () => void>} */
  function: new Map(),
};

/**
 * By what stands before the "=". Each returns why it cannot go there, or nothing.
 * @type {Record<string, (value: string) => string | void>}
 */
const DESTINATIONS = {
  node: (name) => goToPlace('node', name),
  function: (name) => goToPlace('function', name),
};

const addressNotice = having(el('p.banner'), { role: 'alert', hidden: '' });

/** As when a link ends a sentence in a mail. @param {string} text */
function withoutPunctuation(text) {
  return text.replace(/[\s.,;:!?)\]>'"]+$/, '');
}

/** @param {keyof PLACES} kind @param {string} name */
function goToPlace(kind, name) {
  const go = PLACES[kind].get(name) ?? PLACES[kind].get(withoutPunctuation(name));
  return go ? go() : `This page has no such ${kind}.`;
}

/** @param {string} kind @param {string | number} value @param {Content} label */
function linkTo(kind, value, label) {
  return having(el('a', label), { href: `#${new URLSearchParams({ [kind]: String(value) })}` });
}

/** @param {string} hash With its "#". */
function follow(hash) {
  const [[key, value] = ['', '']] = new URLSearchParams(hash.slice(1));
  const asked = value ? `${key}=${value}` : key;
  const section = [...document.querySelectorAll('section')].find(
    ({ id }) => id === withoutPunctuation(asked).toLowerCase(),
  );
  const [, kind = '', name = ''] = /^(rank|process|node|function)[\s=:-]*(.*)$/is.exec(asked) ?? [];
  addressNotice.hidden = true;
  if (section) return goTo(section, 'start');
  const go = DESTINATIONS[kind.toLowerCase()];
  const problem = go ? go(name) : asked && 'This page has no such part.';
  if (!problem) return;
  addressNotice.hidden = false;
  fill(addressNotice, 'The link ends in ', code(`#${asked}`), `. ${problem}`);
  goTo(addressNotice, 'center');
}

/** Call it once the page is drawn. */
function followAddresses() {
  addEventListener('hashchange', () => follow(location.hash));
  // The browser would not follow a link to the address that the page already has.
  addEventListener('click', (event) => {
    const link = /** @type {Element} */ (event.target).closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!/^#(rank|process)=/.test(link.hash) && link.hash !== location.hash)
      history.pushState(null, '', link.hash);
    follow(link.hash);
  });
  follow(location.hash);
}
