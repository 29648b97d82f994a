// What the page shows agrees with the JSON report.
import assert from 'node:assert/strict';
import { assertShows, fact, pixels, rows, tables, test } from '../harness.js';

test(
  'the page has the verdict, the efficiencies and every finding',
  'run',
  async (page, { verdict, balance, findings }) => {
    assertShows(await fact(page, '#balance', 'Parallel efficiency'), balance.parallel_efficiency);
    assertShows(await fact(page, '#balance', 'Load balance'), balance.load_balance);
    assertShows(await fact(page, '#balance', 'Communication efficiency'), balance.communication_efficiency);
    assertShows(
      (await page.textContent('#openmp')).split('Load balance in regions ')[1],
      balance.openmp_load_balance,
    );
    assert.equal(await page.textContent('.headline'), verdict.headline);
    const text = await page.textContent('#findings');
    assert.ok(findings.length > 2);
    for (const { id, title, message, fix } of findings)
      for (const part of [id, title, message, fix]) assert.ok(text.includes(part.replaceAll('`', '')), part);
  },
);

test(
  'a fix can be copied',
  'run',
  async (page, { findings }) => {
    await page.locator('#findings').getByRole('button', { name: 'Copy' }).first().click();
    await page.getByText('Copied').waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), findings[0].launch_line);
  },
  { permissions: ['clipboard-read', 'clipboard-write'] },
);

test('the topology has the figures of ranks and threads', 'run', async (page, { ranks }) => {
  await page.getByRole('button', { name: 'Expand all' }).click();
  for (const rank of ranks.filter((_, i) => i % 5 === 1)) {
    await page.locator('#topology').getByRole('searchbox').fill(String(rank.pid));
    const [node, process, ...threads] = await rows(page, '#topology');
    assert.ok(node[0].startsWith(`Node ${rank.host}`));
    assert.ok(process[0].startsWith(`Rank ${rank.rank} pid ${rank.pid}`));
    assertShows(process[1], rank.useful_s);
    assertShows(process[8], rank.peak_rss_bytes);
    assert.equal(threads.length, rank.threads.length);
    rank.threads.forEach((thread, i) => {
      assert.ok(threads[i][0].startsWith(`Thread ${thread.tid} ${thread.role}`));
      [thread.cpu_s, thread.elapsed_s, thread.start_after_s, thread.end_before_s].forEach((value, column) =>
        assertShows(threads[i][4 + column], value),
      );
    });
  }
});

test('calls come costliest first', 'run', async (page, { balance }) => {
  const [shown] = await tables(page, '#calls');
  assert.deepEqual(
    shown.map(({ Call }) => Call),
    balance.calls.map(({ name }) => name),
  );
  const keys = {
    Share: 'share',
    Least: 'min_s',
    'Per rank': 'mean_s',
    Most: 'max_s',
    Calls: 'count',
    Payload: 'bytes',
  };
  balance.calls.forEach((call, i) => {
    for (const [title, key] of Object.entries(keys)) assertShows(shown[i][title], call[key]);
  });
});

test(
  'the heat map has a cell per rank and step, bluest for the slow rank',
  'run',
  async (page, { balance }) => {
    const heat = await pixels(page.locator('.heat-map .area canvas'));
    assert.deepEqual([heat.length, heat[0].length], [32, balance.timeline.steps.length]);
    const reds = heat.map((row) => row[5][0]);
    assert.equal(reds.indexOf(Math.min(...reds)), 11);
  },
);

test('the matrix is marked just where a rank sent', 'run', async (page, { ranks }) => {
  const marked = (await pixels(page.locator('.traffic canvas'))).map((row) =>
    row.flatMap((cell, to) => (cell[3] ? [String(to)] : [])),
  );
  assert.deepEqual(
    marked,
    ranks.map(({ sent_bytes }) => Object.keys(sent_bytes)),
  );
});

test('shared and idle cores stand out, and the pattern stands beside the model', 'run', async (page) => {
  const first = page.locator('.machine').first();
  assert.deepEqual(await first.locator('.cpu.shared').allTextContents(), [
    'ranks 0+4',
    'ranks 8+12',
    'ranks 16+20',
    'ranks 24+28',
  ]);
  assert.equal(await first.locator('.core > span').nth(5).textContent(), 'core 5');
  assert.equal(await first.locator('.cpu.idle').count(), 12 * 2);
  assert.deepEqual([await first.locator('.socket').count(), await first.locator('.domain').count()], [2, 4]);
  assert.match(await page.textContent('#placement'), /cyclic placement.*differs on 4 hosts/);
  assert.deepEqual((await rows(page, '#placement'))[1].slice(0, 5), [
    'node2',
    '8',
    '1,5,9,13,17,21,25,29',
    '8-15',
    '6 ranks',
  ]);
});

test('granted stands against used', 'run', async (page, { resources }) => {
  const keys = [
    {
      Machine: 'machine_cpus',
      Granted: 'granted_cpus',
      "Model's ranks": 'model_procs',
      'Busy cores': 'busy_cores',
      'Useful cores': 'useful_cores',
    },
    {
      Machine: 'machine_memory_bytes',
      Granted: 'granted_memory_bytes',
      Model: 'model_memory_bytes',
      'Peak used': 'used_memory_bytes',
    },
    {
      Size: 'disk_bytes',
      'Free at start': 'disk_free_bytes',
      Model: 'model_disk_bytes',
      Written: 'written_bytes',
    },
  ];
  const shown = await tables(page, '#resources');
  keys.forEach((columns, table) =>
    [resources.total, ...resources.nodes].forEach((node, i) => {
      for (const [title, key] of Object.entries(columns)) assertShows(shown[table][i][title], node[key]);
    }),
  );
  assert.equal(await page.textContent('#resources pre'), resources.request.sbatch.trimEnd());
  assert.match(await page.textContent('.memory'), /Its limit, 48 GiB/);
});

test('the page has the launch and the counters', 'run', async (page, { run, counters }) => {
  assert.equal(await fact(page, '#configuration', 'MPI command'), run.launcher_command);
  assert.equal(await fact(page, '#configuration', 'OMP_NUM_THREADS'), '2');
  assertShows((await rows(page, '#counters'))[0][1], counters.events.find(({ refusal }) => !refusal).total);
  assert.match(await page.textContent('#counters'), /PAPI_L3_TCM was not counted: Event does not exist/);
});

test("a link opens on a rank's details", 'run#rank=11', async (page, { ranks }) => {
  const rank = ranks[11];
  assert.equal(await fact(page, 'aside', 'Host'), rank.host);
  assert.equal(await fact(page, 'aside', 'CPU mask'), rank.affinity);
  assertShows(await fact(page, 'aside', 'Instructions per cycle'), rank.ipc);
  assertShows(await fact(page, 'aside', 'Useful'), rank.useful_s);
  assertShows(await fact(page, 'aside', 'In MPI'), rank.mpi_s);
  const shown = await rows(page, 'aside');
  for (const [name, call] of Object.entries(rank.calls)) {
    const row = shown.find(([first]) => first === name);
    assertShows(row[1], call.count);
    assertShows(row[2], call.time_s);
  }
  for (const [peer, sent] of Object.entries(rank.sent_bytes))
    assertShows(shown.find(([first]) => first === peer)[3], sent);
});

test('every axis names its unit', 'run', async (page) => {
  const titles = await page.locator('.x-title, .y-title').allTextContents();
  assert.equal(titles.length, 8);
  for (const title of titles) assert.match(title, /rank$|\((s|GiB)\)$/i);
});
