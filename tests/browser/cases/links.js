// Addresses, and the links that lead to ranks, nodes, functions and sections.
import assert from 'node:assert/strict';
import { settle } from '../guards/layout.js';
import { clickAt, selectedRank, test } from '../harness.js';

const LAPTOP = { viewport: { width: 1280, height: 800 } };
const topOf = async (locator) => (await locator.boundingBox()).y;

async function visit(page, hash) {
  await page.evaluate(
    (to) =>
      new Promise((done) => (addEventListener('hashchange', done, { once: true }), (location.hash = to))),
    hash,
  );
}

test(
  'an address is read as people pass it on, and one that leads nowhere says why',
  'hung#placement',
  async (page) => {
    assert.match(page.url(), /#placement$/);
    assert.ok(Math.abs((await topOf(page.locator('#placement'))) - 56) < 2);
    for (const [hash, rank] of [
      ['rank=3.', 3],
      ['Rank%204', 4],
      ['rank=6),', 6],
    ]) {
      await visit(page, hash);
      assert.equal(await selectedRank(page), `Rank ${rank}`);
    }
    const problems = {
      'rank=99999': /no such rank: its last is 7/,
      'rank=5': /left no record/,
      'node=x': /no such node/,
      '%zz': /no such part/,
    };
    for (const [hash, words] of Object.entries(problems)) {
      await visit(page, hash);
      assert.match(await page.getByRole('alert').textContent(), words);
      assert.ok(page.url().endsWith(hash));
    }
  },
);

test(
  'a link to a rank can be copied and opened',
  'run',
  async (page) => {
    await page.locator('#findings').getByRole('link', { name: 'rank 11' }).first().click();
    await page.getByRole('button', { name: 'Next rank' }).click();
    await page.getByRole('button', { name: 'Copy link' }).click();
    await page.getByText('Copied').waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    await page.goto('about:blank');
    await page.goto(copied);
    assert.equal(await selectedRank(page), 'Rank 12');
  },
  { permissions: ['clipboard-read', 'clipboard-write'] },
);

test(
  'ranks, nodes and functions in findings are links, and a count is not',
  'long',
  async (page, { findings, ranks }) => {
    const link = (name) => page.locator('#findings').getByRole('link', { name, exact: true }).first();
    const inView = async (selector) => {
      const top = await topOf(page.locator(selector));
      return top > 46 && top < 1000;
    };
    assert.match(await page.textContent('#findings'), /ranks 0,4 shared.*each rank 2 cores/s);
    assert.equal(await link('rank 2').count(), 0);
    await link(ranks[0].host).click();
    assert.match(await page.textContent('#topology tr.pointed'), new RegExp(`^Node ${ranks[0].host}`));
    assert.ok(await inView('#topology tr.pointed'));
    await page.$$eval('.folded', (cards) => cards.forEach((card) => (card.open = true)));
    const { where } = findings.find(({ id }) => id === 'load-imbalance');
    await page.getByLabel('Filter functions').fill('boundary');
    await page.locator('#findings a[href^="#function"]', { hasText: where }).first().click();
    assert.equal(await page.textContent('#functions tr.pointed td'), where);
    assert.ok(await inView('#functions tr.pointed'));
    await page.goBack();
    assert.match(page.url(), /#node=/);
    await link('4').click();
    assert.equal(await selectedRank(page), 'Rank 4');
  },
);

test("backticks in a host's name stay in it", 'ticks', async (page) => {
  assert.match(await page.textContent('#findings'), /rank 1 on `node1` for/);
  assert.equal(await page.locator('#findings').getByRole('link', { name: '`node1`' }).count(), 1);
});

test("backticks in a host's name stay in it in a comparison", 'compared-ticks', async (page) => {
  assert.match(await page.textContent('main'), /rank 1 on `node1` for/);
});

test('every section can be reached from the bar, at any width', 'long', async (page) => {
  const titles = await page.locator('section > h2').allTextContents();
  for (const width of [1280, 390]) {
    await page.setViewportSize({ width, height: 800 });
    await settle(page);
    await page.getByText('More', { exact: true }).click();
    assert.deepEqual(await page.locator('nav a:visible').allTextContents(), titles);
    await page.locator('nav').getByRole('link', { name: 'Resources' }).click();
    assert.ok(Math.abs((await topOf(page.locator('#resources'))) - 56) < 2);
    assert.ok(!(await page.isVisible('nav .menu')));
  }
});

test(
  'picking a rank leaves the page where it is, and no tooltip behind',
  'long',
  async (page) => {
    for (const selector of ['.traffic .area', '.rank-bars .area', '#calls tbody tr:nth-child(9) a']) {
      const target = page.locator(selector);
      await target.evaluate((element) => element.scrollIntoView({ block: 'center' }));
      const before = await topOf(target);
      await clickAt(target, 0.5, 0.5);
      assert.ok(await page.isVisible('aside'));
      await settle(page);
      assert.ok(Math.abs((await topOf(target)) - before) < 3, selector);
      await page.keyboard.press('Escape');
    }
    await page.locator('.heat-map .area').evaluate((area) => area.scrollIntoView({ block: 'center' }));
    await settle(page); // a scroll is reported a frame late, and takes the tooltip away
    await page.locator('.heat-map .area').hover();
    await page.locator('.tip').waitFor();
    await page.evaluate(() => document.querySelector('#calls a').click());
    assert.equal(await page.locator('.tip').count(), 0);
  },
  LAPTOP,
);

test('the first screen has the verdict, the time and the fix', 'sampled', async (page) => {
  for (const size of [
    { width: 390, height: 750 },
    { width: 768, height: 900 },
    { width: 1280, height: 680 },
  ]) {
    await page.setViewportSize(size);
    for (const selector of ['.headline', '.split', '.finding p:has(> strong)']) {
      const { y, height } = await page.locator(selector).first().boundingBox();
      assert.ok(y + height <= size.height, `${selector} at ${size.width} px`);
    }
  }
});
