// Numbers as text. Unknown (null or NaN) is a dash, never zero.

/** @typedef {Figure | undefined} Shown */

const DASH = '–';
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

/** @param {Shown} value @returns {value is number} */
function known(value) {
  return typeof value === 'number' && !Number.isNaN(value);
}

/** @param {Shown} value @param {number} [decimals] */
function fixed(value, decimals = 0) {
  if (!known(value)) return DASH;
  // Halves round up, as in the text report, though 1.005 is a little less in binary.
  const [whole, fraction] = (value + 1e-7 * 10 ** -decimals).toFixed(decimals).split('.');
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}` : '');
}

/** Three significant digits, or the whole part if that is longer. @param {Shown} value */
function rounded(value) {
  if (!known(value) || Number.isInteger(value)) return fixed(value);
  return fixed(value, Math.min(6, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(value))))));
}

/** @param {Shown} value */
function seconds(value) {
  if (!known(value)) return DASH;
  if (value === 0) return '0 s';
  if (value < 1e-3) return `${rounded(value * 1e6)} µs`;
  if (value < 0.9995) return `${rounded(value * 1e3)} ms`;
  if (value < 999.5) return `${fixed(value, value < 100 ? 2 : 0)} s`;
  return value < 119.5 * 60 ? `${rounded(value / 60)} min` : `${rounded(value / 3600)} h`;
}

/** The unit that suits a size, and the bytes in it. @param {number} value @returns {[string, number]} */
function byteUnit(value) {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return [BYTE_UNITS[power], 1024 ** power];
}

/** @param {Shown} value */
function bytes(value) {
  if (!known(value)) return DASH;
  const [unit, size] = byteUnit(value);
  return `${rounded(value / size)} ${unit}`;
}

/** @param {Shown} share From 0 to 1. */
function percent(share) {
  if (!known(share)) return DASH;
  const nearAnEnd = (share >= 0.0005 && share < 0.0095) || (share >= 0.995 && share < 0.9995);
  return `${fixed(100 * share, nearAnEnd ? 1 : 0)}%`;
}

/** "1 rank", "2 ranks". @param {number} amount @param {string} noun */
function counted(amount, noun, plural = `${noun}s`) {
  return `${fixed(amount)} ${amount === 1 ? noun : plural}`;
}

/** @param {string} text */
function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "0-3, 8", cut short after `most` spans. @param {number[]} numbers In increasing order. */
function spans(numbers, most = 6) {
  const found = [];
  for (let first = 0, last = 0; first < numbers.length; first = ++last) {
    if (found.length === most) return `${found.join(', ')}, …`;
    while (numbers[last + 1] === numbers[last] + 1) last++;
    found.push(first === last ? `${numbers[first]}` : `${numbers[first]}-${numbers[last]}`);
  }
  return found.join(', ');
}
