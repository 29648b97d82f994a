import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { assertShows, fact, tables, test } from '../harness.js';

const noteOn = (page) => page.locator('.job-note pre').textContent();

test('the totals and the rows are those of the JSON', 'users', async (page, summary) => {
  assertShows(await fact(page, '#verdict', 'Wasted'), summary.wasted_core_hours);
  const [users] = await tables(page, '#rows');
  assert.deepEqual(
    users.map((row) => row.User),
    summary.rows.map((row) => row.key),
  );
  users.forEach((row, i) => assertShows(row.Wasted, summary.rows[i].wasted_core_hours));
  assert.match(await page.locator('#left-out').innerText(), /text\.db/);
});

test('the trend adds up to the totals', 'users', async (page, summary) => {
  const { cores, step } = JSON.parse(await page.locator('#data').textContent()).charts.summary;
  const wasted = cores.reduce((sum, amounts) => sum + amounts[0], 0);
  assert.equal(step, 'day');
  assert.ok(Math.abs(wasted - summary.wasted_core_hours) < 0.05);
  assert.ok((await page.locator('#verdict path.trend-wasted').boundingBox()).height > 20);
});

test('the keyboard leads from a user to a job and its note', 'users', async (page) => {
  const { rows } = JSON.parse(readFileSync('ana.json', 'utf8'));
  await page.locator('#rows').getByRole('button', { name: 'ana', exact: true }).press('Enter');
  const [jobs] = await tables(page, '#jobs');
  assert.deepEqual(
    jobs.map((row) => row.Job),
    rows.map((row) => row.key),
  );
  assert.equal(await noteOn(page), rows[0].note.trimEnd());
  await page.locator('#jobs').getByRole('button', { name: rows[1].key, exact: true }).press('Enter');
  assert.equal(await noteOn(page), rows[1].note.trimEnd());
  await page.keyboard.press('Tab');
  assert.equal(await page.locator(':focus').textContent(), 'Copy');
});

test('a job that went well has a command in place of a note', 'ana', async (page, { rows }) => {
  const healthy = rows.find((row) => row.note === null);
  await page.getByRole('button', { name: healthy.key, exact: true }).click();
  assert.ok((await noteOn(page)).endsWith(healthy.run));
});

test('names stay text', 'ugly-users', async (page) => {
  await page.locator('#rows').getByRole('button', { name: 'onerror' }).click();
  assert.match(await noteOn(page), /<img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator('img').count(), 0);
});

test('an empty directory says so', 'empty', async (page) => {
  assert.equal(await page.locator('.headline').textContent(), 'No run was found.');
});
