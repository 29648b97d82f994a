// Where the cores' time went, as one bar in the order of a rank's life.

const SMALLEST_IN_LEGEND = 0.005;

/** @param {Run} run */
function timeSplit({ data: { time_split: slices } }) {
  const named = slices.filter(({ share }) => share >= SMALLEST_IN_LEGEND);
  /** @param {TimeSlice} slice */
  const words = (slice) => `${capitalized(slice.words)} ${percent(slice.share)}`;
  const whole = bar(
    ...slices.map(({ key, share }) => /** @type {[string, number]} */ ([`part-${key}`, share])),
  );
  slices.forEach((slice, i) => whole.children[i].setAttribute('title', words(slice)));
  return el(
    'div.stack.split',
    note("Where the cores' time went"),
    whole,
    legend(...named.map((slice) => /** @type {[string, string]} */ ([`part-${slice.key}`, words(slice)]))),
  );
}
