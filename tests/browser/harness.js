// A test opens a page from the working directory, and fails on any console error, dialog or request.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from './browser.js';
import { settle } from './guards/layout.js';

const PATIENCE_MS = 120_000; // a loaded machine is ten times slower
const VIEWPORT = { width: 1500, height: 1000 };
const tests = [];

/** `address` is a file's name without .html, and perhaps a fragment. `options` go to the browser's context. */
export function test(title, address, body, options) {
  tests.push({ title, address, body, options });
}

/** Runs in the page. A key that was renamed in C would otherwise show as a mere dash. */
function reportAbsentKeys() {
  const optional = ['charts', 'timeline', 'matrix', 'names', 'steps', 'cells'];
  const get = (object, key) => {
    if (!(key in object) && typeof key === 'string' && !optional.includes(key))
      console.error(`the data has no ${key}`);
    return object[key];
  };
  const { parse } = JSON;
  JSON.parse = (text) => {
    const isSmallData = text.length < 1e6 && text === document.getElementById('data')?.textContent;
    if (!isSmallData) return parse(text);
    return parse(text, (_, value) => (value?.constructor === Object ? new Proxy(value, { get }) : value));
  };
}

const answers = new Map();

/** That of a large run takes a while to parse. */
function jsonOf(name) {
  if (!answers.has(name)) answers.set(name, JSON.parse(readFileSync(`${name}.json`, 'utf8')));
  return answers.get(name);
}

async function newTab(browser, options) {
  const page = await browser.newPage({ viewport: VIEWPORT, ...options });
  const problems = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on(
    'console',
    (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()),
  );
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('dialog', (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    'request',
    (request) => request.isNavigationRequest() || problems.push(`request: ${request.url()}`),
  );
  await page.addInitScript(reportAbsentKeys);
  return { page, problems };
}

/** Tests share a tab, as a new one costs more than most tests. The query makes it load the file anew. */
async function runTest({ page, problems }, entry) {
  const [name, fragment] = entry.address.split('#');
  try {
    await page.goto(
      `${pathToFileURL(`${name}.html`)}?${tests.indexOf(entry)}${fragment ? `#${fragment}` : ''}`,
    );
    await settle(page);
    assert.deepEqual(problems, []);
    await entry.body(page, jsonOf(name), problems);
    assert.doesNotMatch(
      await page.locator('body').innerText(),
      /\b(NaN|undefined|null|false|Infinity)\b|\[object/,
    );
    assert.deepEqual(problems, []);
  } finally {
    await page.mouse.move(0, 0);
    await page.emulateMedia({ media: 'screen', colorScheme: 'light' });
    await page.setViewportSize(VIEWPORT);
    problems.splice(0);
  }
}

async function report(entry, tab) {
  const start = Date.now();
  try {
    await runTest(tab, entry);
    console.log(`ok: ${entry.title} (${Date.now() - start} ms)`);
  } catch (error) {
    console.error(`FAIL: ${entry.title}\n${error.stack.slice(0, 4000)}`);
    process.exitCode = 1;
  }
}

/** Two at a time, as a test mostly waits for frames. Those with options may use the clipboard, and take turns. */
export async function runTests() {
  const chosen = tests.filter(({ title }) => new RegExp(process.env.ONLY ?? '').test(title));
  assert.ok(chosen.length > 0, 'no test has such a title');
  const browser = await launchBrowser();
  const plain = chosen.filter(({ options }) => !options);
  const work = async (special) => {
    for (const entry of special) await report(entry, await newTab(browser, entry.options));
    const tab = await newTab(browser);
    while (plain.length) await report(plain.shift(), tab);
  };
  await Promise.all([work(chosen.filter(({ options }) => options)), work([])]);
  await browser.close();
}

/** The text of each cell of each row of the tables under `selector`. */
export function rows(page, selector) {
  return page
    .locator(`${selector} tbody tr`)
    .evaluateAll((found) => found.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** Each row of each table under `selector`, as its cells' text by their columns' titles. */
export function tables(page, selector) {
  return page.locator(`${selector} table`).evaluateAll((found) =>
    found.map(({ tHead, tBodies }) => {
      const titles = [...tHead.rows[0].cells].map((cell) => cell.textContent);
      return [...tBodies[0].rows].map((row) =>
        Object.fromEntries([...row.cells].map((cell, i) => [titles[i], cell.textContent])),
      );
    }),
  );
}

/** The value that stands with a name in a list of facts or a tile. */
export function fact(page, scope, name) {
  return page.locator(scope).locator(`:is(dt, .name):text-is("${name}") + *`).first().textContent();
}

/** Whether text such as "1,234.5 MiB" or "75%" is `value`, to the digits that it shows. */
export function shows(text, value) {
  if (text === '<0.1%') return value < 0.001;
  const units = {
    '%': 0.01,
    µs: 1e-6,
    us: 1e-6,
    ns: 1e-9,
    ms: 1e-3,
    min: 60,
    h: 3600,
    k: 1e3,
    M: 1e6,
    G: 1e9,
    T: 1e12,
    P: 1e15,
    KiB: 2 ** 10,
    MiB: 2 ** 20,
    GiB: 2 ** 30,
    TiB: 2 ** 40,
  };
  const [, whole = 'none', fraction = '', unit] = text.match(/^([\d,]+)(?:\.(\d+))? ?(%|[µ\w]*)/) ?? [];
  const shown = Number(`${whole.replaceAll(',', '')}.${fraction}`);
  return (
    typeof value === 'number' && Math.abs(shown - value / (units[unit] ?? 1)) <= 0.51 * 10 ** -fraction.length
  );
}

export function assertShows(text, value) {
  assert.ok(shows(text, value), `"${text}" is not ${value}`);
}

/** The first two words of each row of the software topology, as in "Rank 7". */
export async function treeRows(page) {
  return (await rows(page, '#topology')).map(([id]) => id.match(/^\S+ \S+/)[0]);
}

export function selectedRank(page) {
  return page.textContent('aside h2');
}

/** Clicks at shares of an element's width and height. */
export async function clickAt(locator, x, y) {
  const { width, height } = await locator.boundingBox();
  await locator.click({ position: { x: x * width, y: y * height } });
}

/** A canvas as rows of [red, green, blue, alpha]. */
export function pixels(locator) {
  return locator.evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const at = (x, y) => [...data.subarray(4 * (y * canvas.width + x)).subarray(0, 4)];
    return Array.from({ length: canvas.height }, (_, y) =>
      Array.from({ length: canvas.width }, (__, x) => at(x, y)),
    );
  });
}
