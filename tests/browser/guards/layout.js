// Text that a reader cannot read whole: clipped, overlapping, spilling, or broken inside a number or an option.

/** Runs in the page, also in Firefox, so it uses nothing from outside. Returns a line per fault. */
export function layoutFaults() {
  const faults = new Set();
  const fault = (kind, text) => faults.add(`${kind}: ${text.trim().slice(0, 70)}`);
  const boxOf = (element) => element.getBoundingClientRect();
  const sticksOut = (inner, outer) => inner.left < outer.left - 1.5 || inner.right > outer.right + 1.5;
  const isShown = (element) => element.checkVisibility({ checkOpacity: true });

  function linesOf(node, from = 0, to = node.length) {
    const range = document.createRange();
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()].filter(({ width }) => width > 0.5);
  }

  function texts() {
    const found = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      const parent = node.parentElement;
      // A flame graph's box is as wide as its time; the tests of that graph read its name.
      if (node.data.trim() && isShown(parent) && !parent.closest('option, .unseen, .flame button, .tip'))
        found.push(node);
    }
    return found.filter((node) => getComputedStyle(node.parentElement).clipPath === 'none');
  }

  /** Whether a line in a table that scrolls sideways is in view. */
  function isInTablesView(node, line, scroller) {
    const cell = node.parentElement.closest('td, th');
    const { left } = boxOf(scroller);
    const view = { left, right: left + scroller.clientWidth };
    if (cell.cellIndex > 0) view.left = boxOf(cell.parentElement.cells[0]).right;
    else if (sticksOut(line, view)) fault('a row loses its name', node.data);
    const isPartly = sticksOut(line, view) && line.right > view.left + 1.5 && line.left < view.right - 1.5;
    if (isPartly) fault('partly scrolled away', node.data);
    return !sticksOut(line, view);
  }

  /** Whether the line is in view. */
  function checkClipping(node, line) {
    for (let element = node.parentElement; element !== document.body; element = element.parentElement) {
      const { overflowX } = getComputedStyle(element);
      if (element.matches('.table') && element.scrollWidth > element.clientWidth) {
        if (!isShown(element.parentElement.querySelector('.sideways')))
          fault('scrolls with no sign', node.data);
        return isInTablesView(node, line, element);
      }
      if (!sticksOut(line, boxOf(element))) continue;
      if (overflowX !== 'visible') fault('clipped', node.data);
      else if (element.matches('td, th, dt, dd, button, .cpu, .tile, .card, .copyable, .links, main'))
        if (!node.parentElement.closest('.menu')) fault('spills', node.data);
    }
    return true;
  }

  function checkBreaks(node) {
    for (const { 0: word, index } of node.data.matchAll(
      /(?<![\w-])(--?[a-z][\w-]{0,24}|\d[\d.]*\d)(?![\w-])/g,
    ))
      if (new Set(linesOf(node, index, index + word.length).map(({ top }) => Math.round(top))).size > 1)
        fault('broken over lines', word);
  }

  /** The bar, its menu and the panel float over the page. */
  function checkOverlaps(lines) {
    lines.sort((a, b) => a.line.top - b.line.top);
    lines.forEach(({ node, line, layer }, i) => {
      for (let j = i + 1; j < lines.length && lines[j].line.top < line.bottom - 4; j++) {
        const other = lines[j];
        const across = Math.min(line.right, other.line.right) - Math.max(line.left, other.line.left);
        if (across > 1.5 && other.layer === layer && other.node !== node)
          fault('overlap', `${node.data} | ${other.node.data}`);
      }
    });
  }

  const lines = texts().flatMap((node) => {
    const layer = node.parentElement.closest('.menu, nav, aside');
    checkBreaks(node);
    return linesOf(node)
      .filter((line) => checkClipping(node, line))
      .map((line) => ({ node, line, layer }));
  });
  checkOverlaps(lines);
  if (document.documentElement.scrollWidth > innerWidth) fault('wider than the window', 'the page');
  if (!lines.length) fault('empty', 'the page');
  return [...faults];
}

/** Lets observers and scroll handlers run. */
export function settle(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** With the tables at their start, somewhere between two columns, and at their end. */
export async function screenFaults(page, width) {
  const faults = [];
  await page.setViewportSize({ width, height: 800 });
  for (const left of [0, 47, 1e6]) {
    await settle(page);
    const moved = await page.$$eval(
      '.table',
      (scrollers, to) =>
        scrollers.filter((scroller) => ((scroller.scrollLeft = to), scroller.scrollLeft)).length,
      left,
    );
    if (left && !moved) break;
    await settle(page);
    faults.push(...(await page.evaluate(layoutFaults)));
  }
  return faults.map((fault) => `at ${width} px, ${fault}`);
}
