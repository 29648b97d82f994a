// Reads the tables that report/charts/packed.h describes.

/** @typedef {{names?: string[], steps?: number[], cells?: (number | string | null)[]}} Packed */

/** @param {(number | string | null)[]} cells @param {number} column @param {number} width @param {number} step */
function numberColumn(cells, column, width, step) {
  const values = new Float64Array(cells.length / width);
  const perUnit = Math.round(1 / step); // dividing by this is exact where multiplying by the step is not
  for (let row = 0, count = 0; row < values.length; row++) {
    const change = /** @type {number | null} */ (cells[row * width + column]);
    if (change !== null) count += change % 2 ? -(change + 1) / 2 : change / 2;
    values[row] = change === null ? NaN : step < 1 ? count / perUnit : count * step;
  }
  return values;
}

/** @param {(number | string | null)[]} cells @param {number} column @param {number} width */
function textColumn(cells, column, width) {
  /** @type {(number | string | null)[]} */
  const values = [];
  for (let i = column; i < cells.length; i += width)
    values.push(cells[i] === 0 ? values[values.length - 1] : cells[i]);
  return values;
}

/**
 * An unknown number is NaN, and unknown text is null.
 * @template {object} Row
 */
class Columns {
  /** @param {Packed} packed */
  constructor({ names = [], steps = [], cells = [] }) {
    const width = names.length;
    this.length = width && cells.length / width;
    this.entries = names.map(
      (name, i) =>
        /** @type {const} */ ([
          name,
          steps[i] ? numberColumn(cells, i, width, steps[i]) : textColumn(cells, i, width),
        ]),
    );
    /** Each column by its name. */
    this.of = /** @type {{[Name in keyof Row]: Row[Name][]}} */ (Object.fromEntries(this.entries));
  }

  /** @param {number} index */
  row(index) {
    return /** @type {Row} */ (
      Object.fromEntries(this.entries.map(([name, values]) => [name, values[index]]))
    );
  }

  /** Where the rows with this number in the first column start. That column increases. @param {number} key */
  start(key) {
    let low = 0;
    for (let high = this.length; low < high;) {
      const middle = (low + high) >> 1;
      if (Number(this.entries[0][1][middle]) < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** @param {number} key */
  rowsOf(key) {
    const first = this.start(key);
    return indexes(this.start(key + 1) - first).map((i) => this.row(first + i));
  }
}
