// Names and commands are never shortened. They wrap, at the places where a reader expects it.

const LONGEST_UNBROKEN = 20; // characters
const AMOUNT = /\b\d[\d.]* (?:[KMGTP]iB|[num]?s|min|h|B)\b|\b\d{4}-\d\d-\d\d\b/; // or a date
const LONG_WORD_OR_AMOUNT = new RegExp(`(\\S{${LONGEST_UNBROKEN + 1},}|${AMOUNT.source})`);

/** Cut after its separators. An underscore counts only in a part that is still long. @param {string} word */
function wordParts(word) {
  return word
    .split(/(?<=[,/=+]|::|\.(?=\D))(?=[^,/=+])/)
    .flatMap((part) => (part.length > LONGEST_UNBROKEN ? part.split(/(?<=_)(?!_)/) : part));
}

/** A long word, such as a path or a list of ranks, may break between its parts. A number keeps its unit. @param {string} text */
function breakable(text) {
  return text.split(LONG_WORD_OR_AMOUNT).flatMap((piece, i) => {
    if (i % 2 === 0) return [piece];
    if (piece.length <= LONGEST_UNBROKEN) return [el('span.whole', piece)];
    return wordParts(piece).flatMap((part, j) => (j ? [el('wbr'), part] : [part]));
  });
}

/** For a table's cell, where text otherwise keeps to one line. @param {string} text */
function wrapping(text) {
  if (text.length <= LONGEST_UNBROKEN) return el('span', text);
  const element = el('span.wraps', breakable(text));
  element.style.setProperty('--length', `${text.length}ch`);
  return element;
}

/** A line breaks between these words, and inside an option only if it is wider than the line. @param {string} text */
function wholeWords(text) {
  return text.split(/(\S+)/).flatMap((piece, i) => {
    if (i % 2 === 0) return [piece];
    if (piece.length <= LONGEST_UNBROKEN) return [el('span.whole', piece)];
    const [, option, rest] = /^(-[\w-]{1,24})(.*)$/.exec(piece) ?? [];
    return option ? [el('span.word', el('span.whole', option), breakable(rest))] : breakable(piece);
  });
}

/** @param {string | null} text */
function code(text) {
  return text !== null && el('code', wholeWords(text));
}
