// Every kind of page under every guard, and each guard against a page that is given its fault.
import assert from 'node:assert/strict';
import { axeFaults, focusFaults } from '../guards/access.js';
import { figureFaults } from '../guards/figures.js';
import { screenFaults } from '../guards/layout.js';
import { printFaults } from '../guards/print.js';
import { test } from '../harness.js';

const WIDTHS = [390, 768, 1280];
const EVERYTHING = process.env.SLOW_TESTS === '1';
const REPORTS = ['long#rank=11', 'large', 'gpus', 'hung', 'table'];
const OTHERS = ['long-paths', 'study', 'many-hosts', 'ugly-users'];
const MORE = [
  'users',
  'jobs',
  'empty',
  'long',
  'run',
  'run#rank=3',
  'large#rank=12345',
  'hung#rank=0',
  'hostile#rank=0',
  'running',
  'single',
  'log',
  'fixed',
  'imported',
  'unlike',
  'granted',
  'refused',
  'sequential',
];
const WITHOUT_FIGURES = ['table', 'log', 'empty'];
/** The others get only a phone's width and print, unless SLOW_TESTS=1. */
const CLOSELY = ['long#rank=11', 'long-paths', 'ugly-users'];

for (const address of [...REPORTS, ...OTHERS, ...(EVERYTHING ? MORE : [])])
  test(`${address} passes the guards`, address, async (page, json) => {
    const { checked, faults } = await figureFaults(page, json);
    assert.equal(checked > 0, !WITHOUT_FIGURES.includes(address));
    for (const width of EVERYTHING || CLOSELY.includes(address) ? WIDTHS : [390]) {
      faults.push(...(await screenFaults(page, width)));
      if (EVERYTHING || (width === 390 && CLOSELY.includes(address))) faults.push(...(await axeFaults(page)));
      if (EVERYTHING || width === 390) faults.push(...(await printFaults(page)));
    }
    if (EVERYTHING || address !== 'large') faults.push(...(await page.evaluate(focusFaults)));
    assert.deepEqual(faults, []);
  });

/** The page's policy admits no new style sheet, but its own can be changed. */
async function withRule(page, rule, guard) {
  await page.evaluate(
    (text) => document.styleSheets[0].insertRule(text, document.styleSheets[0].cssRules.length),
    rule,
  );
  const faults = await guard();
  await page.evaluate(() => document.styleSheets[0].deleteRule(document.styleSheets[0].cssRules.length - 1));
  return faults.join('\n');
}

test('the guards of layout and print find each fault', 'study', async (page) => {
  const onPhone = () => screenFaults(page, 390);
  const cases = [
    ['h1 { width: 40px; overflow: hidden; white-space: nowrap }', onPhone, /clipped: 8 runs/],
    ['.headline { white-space: nowrap }', onPhone, /spills[^]*wider than the window/],
    ['header .quiet, h1 { position: absolute; top: 130px }', onPhone, /overlap/],
    ['.sideways { display: none }', onPhone, /scrolls with no sign/],
    ['.table tr > :first-child { position: static }', onPhone, /a row loses its name/],
    ['.cut { opacity: 1 }', onPhone, /partly scrolled away/],
    ['.whole { display: block; width: 1ch; white-space: normal }', onPhone, /broken over lines/],
    ['.paper tr:nth-child(n + 11) { display: none }', () => printFaults(page), /left out/],
    ['.paper table { width: 1500px }', () => printFaults(page), /spills/],
  ];
  for (const [rule, guard, fault] of cases) assert.match(await withRule(page, rule, guard), fault, rule);
});

test('the guards of figures, focus and contrast find each fault', 'granted', async (page, json) => {
  const other = structuredClone(json);
  other.hosts[1].memory_bytes *= 1.1;
  assert.match((await figureFaults(page, other)).faults.join(), /^#hosts, row 2, Memory: "16 GiB" is not/);
  const dim = await withRule(page, ':root.dark .quiet, :root.dark dt { color: #444 }', () => axeFaults(page));
  assert.match(dim, /^dark theme, color-contrast/);
  await page.evaluate(() => {
    const add = (properties) =>
      document.querySelector('#hosts').append(Object.assign(document.createElement('button'), properties));
    add({ textContent: 'Vanish', onclick: ({ target }) => target.remove() });
    add({ textContent: 'Skipped', tabIndex: -1 });
  });
  assert.deepEqual(await page.evaluate(focusFaults), [
    '“Vanish” in hosts loses the focus',
    '“Skipped” in hosts cannot be reached',
  ]);
});
