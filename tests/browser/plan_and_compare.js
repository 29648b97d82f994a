import assert from 'node:assert/strict';
import { assertShows, fact, rows, runTests, test } from './harness.js';

test("a plan shows the scenario's grant", 'granted', async (page, plan) => {
  assert.equal(await page.textContent('h1'), '</script><b>what if');
  assert.equal(await page.textContent('.headline'), plan.summary);
  assert.equal(await fact(page, '#verdict', 'The master gets'), '6 GiB');
  assert.equal(await fact(page, '#verdict', 'Each worker gets'), '4 GiB');
  assertShows(await fact(page, '#verdict', 'Processes'), plan.procs);
  const shown = await rows(page, '#hosts');
  assert.equal(shown.length, 3);
  plan.hosts.forEach((host, i) => {
    assert.equal(shown[i][1], `${host.procs} of 8`);
    assertShows(shown[i][5], host.committed_memory_bytes);
  });
});

test('a refused plan names what is missing', 'refused', async (page, plan) => {
  assertShows(await fact(page, '#verdict', 'Missing memory'), plan.missing.bytes);
});

test('a comparison shows what a fix changed', 'fixed', async (page, { figures }) => {
  assert.equal(await page.textContent('.headline'), 'after.db ran 2.00 times as fast as before.db.');
  assert.match(await page.textContent('#findings'), /goneRanks share CPUs/);
  assert.equal(await page.locator('#scaling').count(), 0);
  assert.equal((await rows(page, '#changes')).length, figures.filter(({ differs }) => differs).length);
  await page.getByRole('button', { name: 'unchanged' }).click();
  const shown = await rows(page, '#changes');
  assert.deepEqual(
    shown.map(([label]) => label),
    figures.map(({ label }) => label),
  );
  figures.forEach(({ values }, i) =>
    values.forEach((value, run) => typeof value === 'number' && assertShows(shown[i][1 + run], value)),
  );
});

test('runs of different sizes make a scaling study', 'scaled', async (page) => {
  assert.deepEqual((await rows(page, '#scaling'))[1].slice(3, 7), ['16', '40.00 s', '1.50', '75%']);
  assert.equal(await page.locator('#scaling .point').count(), 2);
});

await runTests();
