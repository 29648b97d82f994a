// Expanding, sorting and selecting, and the themes.
import assert from 'node:assert/strict';
import { clickAt, rows, selectedRank, test, treeRows } from '../harness.js';

const press = (page, name) => page.locator('#topology').getByRole('button', { name }).click();
const background = (page) =>
  page.evaluate(() => getComputedStyle(document.querySelector('.card')).backgroundColor);

test('rows expand and collapse', 'run', async (page, { ranks }) => {
  await press(page, 'Collapse all');
  assert.deepEqual(await treeRows(page), ['Node node1', 'Node node2', 'Node node3', 'Node node4']);
  await page.locator('#topology').getByText('Node node2').click();
  await page.locator('#topology .twisty').nth(2).click();
  const threads = ranks[1].threads.map(({ tid }) => `Thread ${tid}`);
  assert.deepEqual((await treeRows(page)).slice(1, 7), ['Node node2', 'Rank 1', ...threads, 'Rank 5']);
});

test('columns sort both ways', 'run', async (page, { balance }) => {
  await press(page, 'Useful (s)');
  assert.deepEqual((await treeRows(page)).slice(0, 2), ['Node node4', `Rank ${balance.slowest_rank}`]);
  const times = (await rows(page, '#topology')).slice(1, 9).map((row) => Number(row[1]));
  assert.deepEqual(
    times,
    [...times].sort((a, b) => b - a),
  );
  await press(page, 'Useful (s)');
  assert.equal(await page.getAttribute('#topology th[aria-sort]', 'aria-sort'), 'ascending');
  assert.notEqual((await treeRows(page))[0], 'Node node4');
});

test('the slow rank is the one outlier', 'run', async (page) => {
  await press(page, '1 outlier');
  assert.deepEqual(await treeRows(page), ['Node node4', 'Rank 11']);
  assert.match((await rows(page, '#topology'))[1][0], /more work/);
});

test('a long table scrolls to its last row', 'run', async (page) => {
  await page.locator('#topology .long').evaluate((scroller) => scroller.scrollBy(0, 5000));
  await page.getByText('Rows 23 to 36 of 36').waitFor();
  assert.equal((await treeRows(page)).pop(), 'Rank 31');
});

test('a selected rank is highlighted in every view', 'run', async (page) => {
  await clickAt(page.locator('.heat-map .area'), 0.5, 22.5 / 32);
  assert.equal(await selectedRank(page), 'Rank 22');
  assert.match(page.url(), /#rank=22$/);
  assert.match(await page.textContent('#topology tr.selected'), /^Rank 22 /);
  assert.deepEqual(await page.locator('.cpu.selected').allTextContents(), ['ranks 18+22']);
  for (const table of ['#placement', '#resources'])
    assert.match(await page.textContent(`${table} tr.selected`), /^node3/);
  for (const chart of ['.rank-bars', '.heat-map', '.traffic'])
    assert.equal(
      await page
        .locator(`${chart} .highlight`)
        .first()
        .evaluate(({ style }) => style.top),
      `${(100 * 22) / 32}%`,
    );
  assert.equal(await page.textContent('.memory .legend li'), 'node3');
  assert.match(await page.textContent('#calls thead'), /Rank 22/);
  await page.keyboard.press('Escape');
  assert.equal(await page.locator('.highlight, .selected, aside:visible').count(), 0);
});

test('every view selects', 'run', async (page) => {
  await page.locator('#topology').getByText('Rank 4').click();
  assert.equal(await selectedRank(page), 'Rank 4');
  await clickAt(page.locator('.rank-bars .area'), 0.2, 30.5 / 32);
  assert.equal(await selectedRank(page), 'Rank 30');
  await clickAt(page.locator('.traffic .area'), 0.5, 2.5 / 32);
  assert.equal(await selectedRank(page), 'Rank 2');
  await page.getByLabel('Node to draw').selectOption('node2');
  for (const rank of ['Rank 9', 'Rank 13']) {
    await page.locator('.cpu', { hasText: '9+13' }).click();
    assert.equal(await selectedRank(page), rank);
  }
});

test(
  'the theme follows the system and the switch, outlasts a reload, and paper is light',
  'run',
  async (page) => {
    const white = 'rgb(255, 255, 255)';
    assert.notEqual(await background(page), white);
    await page.emulateMedia({ media: 'print' });
    assert.equal(await background(page), white);
    assert.ok(!(await page.isVisible('nav')));
    await page.emulateMedia({ media: 'screen' });
    await page.getByRole('button', { name: 'Light' }).click();
    assert.equal(await background(page), white);
    await page.reload();
    assert.equal(await background(page), white);
  },
  { colorScheme: 'dark' },
);
