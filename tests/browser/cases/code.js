import assert from 'node:assert/strict';
import { assertShows, tables, test } from '../harness.js';

test('functions are sorted by any column', 'sampled', async (page, { functions }) => {
  const first = async () => (await tables(page, '#functions'))[0][0];
  const sortBy = (name) => page.locator(`#functions th button:text-is("${name}")`).first().click();
  assert.equal((await first()).Function, functions[0].name);
  assertShows((await first())['Per rank'], functions[0].mean_s);
  await sortBy('Function');
  assert.equal((await first()).Function, '(other)');
  await sortBy('Per rank'); // seconds come before a larger number of milliseconds
  assert.equal((await first()).Function, functions[0].name);
  await sortBy('Per rank');
  assertShows((await first())['Per rank'], functions.at(-1).mean_s);
  assert.equal(await page.locator('#functions th[aria-sort=ascending]').textContent(), 'Per rank');
});

test('a box of the flame graph is as wide as its time', 'sampled', async (page, { functions, modules }) => {
  const box = (name) => page.locator('.flame button').filter({ hasText: new RegExp(`^${name}$`) });
  const width = async (name) => (await box(name).boundingBox()).width;
  const share = (await width('relax')) / (await width('stencil'));
  assert.ok(Math.abs(share - functions[0].mean_s / modules[0].mean_s) < 0.01);
  await box('relax').click();
  assert.equal(await width('relax'), await width('All'));
  assert.match(await page.textContent('.flame + .note'), /^relax: [\d.]+ s per rank/);
  assert.equal(await box('residual').count(), 0);
  await box('All').click();
  assert.equal(await box('residual').count(), 1);
});
