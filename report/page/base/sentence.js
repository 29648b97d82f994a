// Sentences, with links for the ranks, nodes and functions that they name.

const CODE = /(?<![^\s(])`[^`]+`/;
/** Not as in "give each rank 2 cores", nor another communicator's. */
const RANK = /(?<!\b(?:each|every|per|a) )\b[Rr]ank \d+(?![\w-]|[.,]\d| \(of another)/;
/** "ranks 0-3,8" or "ranks 0 and 1", but not "gave the ranks 4 GiB". */
const RANKS = /\b[Rr]anks \d+(?:(?:[-,]\d+)+| and \d+(?! more))(?![\w%]|\.\d| \(of another)/;
const WORD = /\w(?:[\w.-]*\w)?/;

/** Hosts that sentences name, but that have no place on the page to link to. @type {string[]} */
const UNLINKED_HOSTS = [];

/** @type {RegExp | undefined} */
let sentenceParts;

/** A host's name that is no plain word comes first, so that nothing in it is taken for markup. */
function sentencePattern() {
  const plain = new RegExp(`^${WORD.source}$`);
  const oddHosts = [...PLACES.node.keys(), ...UNLINKED_HOSTS]
    .filter((host) => host && !plain.test(host))
    .sort((a, b) => b.length - a.length)
    .map((host) => host.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`(${[...oddHosts, CODE.source, RANK.source, RANKS.source, WORD.source].join('|')})`);
}

/** A host may be called "work" or "a". @param {string} word @param {string} before The text up to it. */
function namesNode(word, before) {
  if (!PLACES.node.has(word) || /^\d+$/.test(word)) return false;
  return /[^a-z]/i.test(word) || (word.length > 2 && /\b(on|node,?) $/i.test(before));
}

/** Null for plain words. @param {string} part @param {string} before @param {Run | null} run @returns {Piece | Piece[]} */
function sentencePart(part, before, run) {
  if (namesNode(part, before)) return linkTo('node', part, breakable(part));
  if (UNLINKED_HOSTS.includes(part)) return null;
  if (part.startsWith('`')) {
    const name = part.slice(1, -1);
    return PLACES.function.has(name) ? linkTo('function', name, code(name)) : code(name);
  }
  if (!run || !/^ranks? /i.test(part)) return null;
  if (/^rank /i.test(part)) return run.link(Number(part.slice('rank '.length)), part);
  return part
    .split(/(\d+)/)
    .flatMap((piece, i) => (i % 2 ? run.link(Number(piece), piece) : [piece, piece === ',' && el('wbr')]));
}

/** What stands in backticks is code. Call it once PLACES is filled. @param {Words} text @param {Run | null} run */
function sentence(text, run) {
  sentenceParts ??= sentencePattern();
  /** @type {Piece[]} */
  const pieces = [];
  let plain = '';
  (text ?? '').split(sentenceParts).forEach((part, i) => {
    const marked = i % 2 ? sentencePart(part, plain, run) : null;
    if (marked) pieces.push(...breakable(plain), ...[marked].flat());
    plain = marked ? '' : plain + part;
  });
  return [...pieces, ...breakable(plain)];
}
