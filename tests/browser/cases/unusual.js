import assert from 'node:assert/strict';
import { assertShows, clickAt, fact, pixels, rows, test } from '../harness.js';

test('an incomplete run says so, and who waited for whom', 'hung', async (page, { ranks }) => {
  assert.match(await page.textContent('.banner'), /incomplete/);
  assert.match(
    await page.textContent('.headline'),
    /^The job did not finish: rank 0 was in MPI_Recv from rank 1/,
  );
  assert.match(
    await page.textContent('#status'),
    /ranks 1-4,6-7 .*in MPI_Barrier.*rank 5 left no record.*Odd one out: rank 0/,
  );
  assert.match(await page.textContent('#balance'), /Outliers: rank 0 \(odd one out\)/);
  assert.doesNotMatch(await page.textContent('#balance'), /keeps the others waiting/);
  await clickAt(page.locator('.rank-bars .area'), 0.1, 5.5 / 7);
  assert.equal(await page.textContent('aside h2'), 'Rank 6');
  assert.equal(await fact(page, 'aside', 'Last seen'), 'in MPI_Barrier');
  assertShows(await fact(page, 'aside', 'Peak RSS'), ranks[5].peak_rss_bytes);
});

test('a running job says so', 'running', async (page) => {
  assert.match(await page.textContent('.banner'), /still running/);
  assert.match(await page.textContent('#status'), /ranks 0-7 outside MPI/);
});

test('an imported table keeps its figures and draws no empty chart', 'table', async (page) => {
  assert.match(await page.textContent('header'), /imported/);
  const shown = await rows(page, '#topology');
  assert.deepEqual(shown[0], ['Node alpha ', '2', '2', '15.56', '', '', '']);
  assert.deepEqual(shown[2].slice(3), ['15.52', '18.74', '0.00', '0.00']);
  assert.equal(await page.locator('.plot').count(), 1);
  assert.equal(await page.locator('.tile').count(), 0);
  await page.locator('#topology').getByText('Process 11721').click();
  assert.match(page.url(), /#process=11721$/);
});

test('an imported log shows placement and no chart', 'log#rank=3', async (page) => {
  assert.match(await page.textContent('#placement'), /cyclic/);
  assert.equal(await page.locator('.plot').count(), 0);
  assert.equal(await fact(page, 'aside', 'Host'), 'b');
});

test('a single rank makes a page', 'single#rank=0', async (page) => {
  assert.equal(await fact(page, '#balance', 'Load balance'), '1.00');
});

test('hostile text stays text', 'hostile#rank=0', async (page, { run, ranks }) => {
  assert.match(run.command, /^<\/script><img.*\uFFFD/);
  await page.getByRole('button', { name: 'Expand all' }).click();
  assert.equal(await fact(page, '#configuration', 'Run command'), run.command);
  assert.equal(await fact(page, 'aside', 'Host'), ranks[0].host);
  assert.ok((await rows(page, '#topology'))[2][0].includes(ranks[0].threads[0].name));
  assert.deepEqual([await page.locator('img').count(), await page.locator('script').count()], [0, 2]);
});

test("the page's policy refuses a request and an inline script", 'single', async (page, _, problems) => {
  const refused = await page.evaluate(
    () =>
      new Promise((done) => {
        const seen = [];
        document.addEventListener(
          'securitypolicyviolation',
          (event) => seen.push(event.effectiveDirective) === 2 && done(seen.sort()),
        );
        document.body.append(
          Object.assign(document.createElement('script'), { textContent: 'document.title = 1' }),
        );
        fetch('data:,').catch(() => {});
        setTimeout(() => done(seen), 5000);
      }),
  );
  assert.deepEqual(refused, ['connect-src', 'script-src-elem']);
  assert.ok(problems.splice(0).every((problem) => /Content Security Policy/.test(problem)));
});

test('one slow rank among 20,000 stays in sight, with its details', 'large', async (page, { ranks }) => {
  assert.ok((await page.locator('body *').count()) < 4000);
  assert.ok((await page.locator('.rank-bars .flags a').boundingBox()).height >= 24);
  const reds = (await pixels(page.locator('.heat-map .area canvas'))).map((row) => row[5][0]);
  const row = reds.indexOf(Math.min(...reds));
  assert.equal(reds.filter((red) => red < reds[row] + 40).length, 1);
  await clickAt(page.locator('.heat-map .area'), 0.5, (row + 3) / reds.length); // 5 px too low
  assert.equal(await page.textContent('aside h2'), 'Rank 12345');
  assertShows(await fact(page, 'aside', 'Useful'), ranks[12345].useful_s);
  assert.match(await page.textContent('aside'), /Useful share.*MPI_Allreduce/);
  assert.match(await page.textContent('#topology tr.selected'), /^Rank 12345 /);
  assert.equal(await page.textContent('.cpu.selected'), 'rank 12345');
  assert.equal(await page.textContent('.rank-bars .flags a'), '12345');
  for (const width of [15, 3]) {
    await page.getByRole('button', { name: 'Zoom in' }).click();
    assert.match(await page.textContent('#balance'), new RegExp(`busiest of ${width} ranks`));
    assert.equal(await page.locator('.rank-bars .flag').count(), 1);
  }
});

test('what a large run leaves out is named', 'large#rank=19999', async (page, { ranks }) => {
  assert.match(await page.textContent('#topology'), /listed for [\d,]+ of the 20,000 processes/);
  assert.match(await page.textContent('aside'), /left out/);
  await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
  await page.emulateMedia({ media: 'print' });
  assert.match(await page.innerText('#topology'), /first 40 of 300 rows are printed.*folded row/s);
  assertShows(await fact(page, 'aside', 'In MPI'), ranks[19999].mpi_s);
});

test("a thread's id has no commas", 'table#process=11721', async (page) => {
  assert.equal((await rows(page, 'aside'))[0][0], '11721');
});
