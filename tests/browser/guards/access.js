// What keeps out readers who use a keyboard or a screen reader, or who need contrast.
import axe from 'axe-core';

/** What axe-core rates serious or critical, in both themes. Only the colours differ between them. */
export async function axeFaults(page) {
  await page.evaluate(axe.source);
  const faults = [];
  for (const theme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme: theme });
    await page.locator(theme === 'dark' ? 'html.dark' : 'html:not(.dark)').waitFor();
    const only = theme === 'dark' ? { runOnly: ['color-contrast', 'link-in-text-block'] } : {};
    const violations = await page.evaluate(
      async (options) =>
        (await window.axe.run({ preload: false, resultTypes: ['violations'], ...options })).violations,
      only,
    );
    for (const { id, impact, nodes } of violations)
      if (['serious', 'critical'].includes(impact))
        faults.push(
          `${theme} theme, ${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].any[0]?.message ?? ''}`,
        );
  }
  return faults;
}

/** Runs in the page. Uses one control of each kind in each section, and the focus must stay on something shown. */
export function focusFaults() {
  const faults = [];
  const tried = new Set();
  const partOf = (control) => control.closest('section, nav, aside');
  const wordsOf = (control) => control.getAttribute('aria-label') ?? control.textContent;
  const kindOf = (control) =>
    `${partOf(control)?.id} ${control.tagName} ${control.hash?.split('=')[0] ?? (control.className || wordsOf(control))}`;
  const untried = () =>
    [...document.querySelectorAll('a, button, summary')].find(
      (control) => control.checkVisibility() && !tried.has(kindOf(control)),
    );
  for (let control; (control = untried());) {
    const name = `“${wordsOf(control)}” in ${partOf(control)?.id || partOf(control)?.tagName}`;
    tried.add(kindOf(control));
    if (control.tabIndex < 0 && !control.closest('[aria-label*="arrow"]'))
      faults.push(`${name} cannot be reached`);
    // The last press may be the one that turns a button off.
    for (let presses = control.matches('#balance button') ? 6 : 1; presses--;) {
      control.focus();
      control.click();
    }
    const focused = document.activeElement;
    if (focused === document.body || focused.disabled || !focused.checkVisibility())
      faults.push(`${name} loses the focus`);
  }
  return faults;
}
