import assert from 'node:assert/strict';
import { assertShows, rows, runTests, tables, test } from './harness.js';

test("a plan shows the scenario's grant", 'granted', async (page, plan) => {
  assert.equal(await page.textContent('h1'), '</script><b>what if');
  assert.equal(await page.textContent('.headline'), plan.summary);
  const [grant] = await tables(page, '#grant');
  assert.deepEqual(
    grant.map((row) => row['Memory granted']),
    ['6 GiB', '4 GiB'],
  );
  const [shown] = await tables(page, '#hosts');
  assert.equal(shown.length, 3);
  plan.hosts.forEach((host, i) => {
    assert.equal(shown[i]['Slots used'], `${host.procs} of 8`);
    assertShows(shown[i]['Memory taken'], host.committed_memory_bytes);
  });
});

test('a refused plan looks like one, and names what is missing', 'refused', async (page, plan) => {
  assertShows((await page.textContent('.headline.critical')).split('needs ')[1], plan.missing.bytes);
  assert.equal((await tables(page, '#hosts'))[0][0]['Room for'], '0');
});

test('a comparison shows what a fix changed', 'fixed', async (page, { figures }) => {
  assert.equal(await page.textContent('.headline'), 'after.db ran 2.00 times as fast as before.db.');
  assert.match(await page.textContent('#findings'), /goneRanks share CPUs/);
  assert.equal(await page.locator('#scaling').count(), 0);
  const [changes, rest] = [await tables(page, '#changes'), await tables(page, '#rest')].map(
    ([table]) => table,
  );
  const known = figures.filter(({ values }) => values.some((value) => value !== null));
  assert.ok(known.some(({ differs }) => differs) && known.some(({ differs }) => !differs));
  for (const { section, label, values, differs } of known) {
    const row = (differs || section === 'balance' ? changes : rest).find(
      (cells) => cells[''] === `  ${label}`,
    );
    values.forEach((value, run) => typeof value === 'number' && assertShows(row[`#${run + 1}`], value));
  }
});

test('runs of different sizes make a scaling study', 'scaled', async (page) => {
  assert.deepEqual((await rows(page, '#scaling'))[1].slice(3, 7), ['16', '40.0 s', '1.50', '0.75']);
  assert.equal(await page.locator('#scaling .point').count(), 2);
});

await runTests();
