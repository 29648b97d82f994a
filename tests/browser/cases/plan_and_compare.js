import assert from 'node:assert/strict';
import { assertShows, fact, rows, tables, test } from '../harness.js';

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

test("a sequential plan gives the worker's grant too", 'sequential', async (page, plan) => {
  const worker = (await tables(page, '#grant'))[0].find((row) => row[''] === 'each worker');
  assertShows(worker['Memory granted'], plan.worker_memory_bytes);
  assertShows(worker['Disk granted'], plan.worker_disk_bytes);
});

test('a plan names the host that limits it, and explains a grant of 2 B', 'many-hosts', async (page) => {
  assert.match(await page.textContent('#grant'), /master gets 2 B of memory because it has no minimum/);
  await page.locator('#grant').getByRole('link', { name: 'host_1' }).click();
  assert.match(await page.textContent('#hosts tr.pointed'), /^host_1.*20-39$/);
});

const labelsIn = async (page, section) => (await rows(page, section)).map(([label]) => label.trim());

test('a comparison shows what a fix changed', 'fixed', async (page, { figures }) => {
  assert.equal(await page.textContent('.headline'), 'after.db ran 2.00 times as fast as before.db.');
  assert.match(await page.textContent('#findings'), /goneRanks share CPUs/);
  assert.equal(await page.locator('#scaling, #unknown').count(), 0);
  const [changes, rest] = [await labelsIn(page, '#changes'), await labelsIn(page, '#rest')];
  const numbers = figures.filter(({ key, values }) => typeof values[0] === 'number' && key !== 'idle_cpus');
  assert.ok(numbers.some(({ differs }) => differs) && numbers.some(({ differs }) => !differs));
  for (const { section, label, differs } of numbers)
    assert.ok((differs || section === 'balance' ? changes : rest).includes(label), label);
  assert.equal(await fact(page, '#rest', 'MPI library'), 'Open MPI v4.1.4');
});

test('what an import lacks is unknown, not unset, unchanged or cured', 'imported', async (page) => {
  assert.match(await page.textContent('.headline'), /cannot be compared, as table.db was imported/);
  assert.equal((await tables(page, '#verdict'))[0][0].State, 'imported');
  assert.doesNotMatch(await page.textContent('main'), /unset|gone/);
  assert.match(await page.textContent('#findings'), /#1 cannot show it, as it was imported/);
  const unknown = await labelsIn(page, '#unknown');
  for (const label of ['OMP_NUM_THREADS', 'Load balance', 'MPI_Allreduce'])
    assert.ok(unknown.includes(label), label);
});

test('runs of one size, or a hung one of another, make no study', 'unlike', async (page) => {
  assert.equal(await page.locator('#scaling').count(), 0);
  assert.match(await page.textContent('#findings'), /48 of the 64 cores/);
  const [changes] = await tables(page, '#changes');
  assert.equal(changes.find((row) => /cores in no/i.test(row['']))['#2'], '48');
  assert.doesNotMatch(await page.textContent('main'), /Idle (CPUs|hardware)/);
});

test('a new finding has the colour of its severity', 'worse', async (page) => {
  const classOf = (id) => page.locator('.finding', { hasText: id }).locator('.badge').getAttribute('class');
  assert.equal(await classOf('ranks-share-cpu'), 'badge critical');
  assert.equal(await classOf('counters-refused'), 'badge note');
});

test('long paths keep the part that differs', 'long-paths', async (page) => {
  assert.match(
    await page.textContent('.headline'),
    /^after\/run.db ran [\d.]+ times as fast as before\/run.db/,
  );
  assert.match(await fact(page, '#verdict', 'Files are in'), /^scratch.*ocean-model\/$/);
});

test('a scaling study has one base, steps, and a label for each point', 'study', async (page) => {
  assert.match(
    await page.textContent('.headline'),
    /^n1024.db ran 2.50 times as fast as n8.db. From 8 to 1024 cores the speed-up is 2.50,/,
  );
  const third = (await tables(page, '#scaling'))[0][2];
  assert.deepEqual(
    ['Cores', 'Speed-up over #2', 'Over the size before', 'Efficiency'].map((title) => third[title]),
    ['32', '2.40', '1.60', '0.60'],
  );
  assert.equal(
    (await page.locator('.x-ticks :visible').allTextContents()).join(' '),
    '8 16 32 64 128 256 512 1,024',
  );
  assert.equal(await page.locator('.point-labels :visible').nth(2).textContent(), '2.40×');
});
