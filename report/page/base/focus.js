// The reader's place: the keyboard's focus and the scroll position outlast every redrawing.

/** @param {Element} within @returns {HTMLElement[]} */
function controlsOf(within) {
  return [
    ...within.querySelectorAll(/** @type {'a'} */ ('a[href], button, input, select, summary, [tabindex]')),
  ];
}

/**
 * Returns what gives the focus back: to the control that has it now, or if that was replaced, to the nearest
 * of the same name, or to the one in its place. It does nothing if the focus lay elsewhere.
 * @param {Element} within
 */
function focusKeeper(within) {
  const had = /** @type {HTMLElement} */ (document.activeElement);
  if (had === within || !within.contains(had)) return () => {};
  const place = controlsOf(within).indexOf(had);
  /** @param {Element} control */
  const nameOf = (control) => control.getAttribute('aria-label') ?? control.textContent;
  return () => {
    const controls = controlsOf(within);
    const nearest = indexes(controls.length)
      .sort((a, b) => Math.abs(a - place) - Math.abs(b - place))
      .map((i) => controls[i]);
    const twin = had.isConnected ? had : nearest.find((control) => nameOf(control) === nameOf(had));
    focusOn(twin ?? nearest[0] ?? within.closest('[tabindex]') ?? within);
  };
}

/** Without scrolling. It need not be a control. @param {Element} element */
function focusOn(element) {
  const target = /** @type {HTMLElement} */ (element);
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** @param {Element} element @param {ScrollLogicalPosition} block Where it comes to lie in the window. */
function goTo(element, block) {
  focusOn(element);
  element.scrollIntoView({ block });
}

/** What the reader is most likely looking at. */
function pointOfInterest() {
  const focused = document.querySelector('main :focus:is(:focus-visible, :hover)');
  const { top = -1 } = focused?.getBoundingClientRect() ?? {};
  if (top >= 0 && top < innerHeight) return focused;
  return (
    [...document.querySelectorAll('main :hover')].pop() ??
    document.elementFromPoint(innerWidth / 3, innerHeight / 3)
  );
}

/** Scrolls so that what the reader looks at stays at its height. @param {() => void} change May reflow the page. */
function holdingStill(change) {
  const start = pointOfInterest();
  const hadFocus = start === document.activeElement;
  const anchors = [];
  for (let element = start; element?.closest('main'); element = element.parentElement)
    anchors.push({ element, top: element.getBoundingClientRect().top });
  change();
  fitTables();
  if (hadFocus && anchors.length) anchors[0].element = document.activeElement ?? anchors[0].element;
  const anchor = anchors.find(({ element }) => element.isConnected);
  if (anchor) scrollBy(0, anchor.element.getBoundingClientRect().top - anchor.top);
}

/** The nearest control in the next line up (-1) or down (1). @param {HTMLElement[]} controls @param {Element} from @param {number} sign */
function controlBeyond(controls, from, sign) {
  const here = from.getBoundingClientRect();
  const distances = controls.map((control) => {
    const { top, left, right } = control.getBoundingClientRect();
    const [along, across] = [sign * (top - here.top), Math.max(0, left - here.left, here.left + 1 - right)];
    return along < here.height / 2 ? Infinity : 1000 * along + across;
  });
  const least = distances.reduce((a, b) => Math.min(a, b));
  return least < Infinity ? controls[distances.indexOf(least)] : undefined;
}

/**
 * Makes the many controls of a drawing one stop for Tab, with the arrow keys between them.
 * @param {HTMLElement} drawing @param {string} label
 */
function arrowGroup(drawing, label) {
  const oneStop = () => {
    const controls = controlsOf(drawing);
    const stop =
      controls.find((control) => control === document.activeElement) ??
      controls.find((control) => control.matches('.selected')) ??
      controls[0];
    for (const control of controls) control.tabIndex = control === stop ? 0 : -1;
  };
  new MutationObserver(oneStop).observe(drawing, { childList: true });
  drawing.addEventListener('focusin', oneStop);
  drawing.addEventListener('keydown', (event) => {
    const [controls, from] = [controlsOf(drawing), /** @type {HTMLElement} */ (event.target)];
    /** @type {Record<string, () => HTMLElement | undefined>} */
    const moves = {
      ArrowLeft: () => controls[controls.indexOf(from) - 1],
      ArrowRight: () => controls[controls.indexOf(from) + 1],
      ArrowUp: () => controlBeyond(controls, from, -1),
      ArrowDown: () => controlBeyond(controls, from, 1),
      Home: () => controls[0],
      End: () => controls[controls.length - 1],
    };
    if (!moves[event.key] || event.altKey) return;
    event.preventDefault();
    moves[event.key]()?.focus();
  });
  return having(drawing, { role: 'group', 'aria-label': `${label}; use the arrow keys` });
}
