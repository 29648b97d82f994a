// The main paths, by keyboard alone.
import assert from 'node:assert/strict';
import { settle } from '../guards/layout.js';
import { selectedRank, test, treeRows } from '../harness.js';

const focused = (page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Through the navigation bar, and then with at most `most` Tabs. */
async function reach(page, section, selector, most) {
  await page.evaluate(() => document.querySelector('nav details')?.toggleAttribute('open', true));
  await page.locator(`nav a[href="#${section}"]`).press('Enter');
  for (let tabs = 0; !(await page.locator(`${selector}:focus`).count()); tabs++) {
    assert.ok(tabs < most, `${selector} is over ${most} Tabs away`);
    await press(page, 'Tab');
  }
  await settle(page);
}

test(
  'the tree opens a rank, whose panel takes the focus and gives it back',
  'run',
  async (page, { ranks }) => {
    await reach(page, 'topology', '[role=treegrid]', 6);
    await press(page, 'ArrowLeft', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
    assert.equal(await selectedRank(page), 'Rank 1');
    assert.equal((await treeRows(page))[3], `Thread ${ranks[1].threads[0].tid}`);
    await press(page, 'Tab', 'Tab', 'Enter', 'Enter');
    assert.deepEqual([await selectedRank(page), await focused(page)], ['Rank 3', 'Next rank']);
    await press(page, 'Tab', 'Tab', 'Enter');
    assert.ok(!(await page.isVisible('aside')));
    assert.equal(await focused(page), 'Nodes, processes and threads');
  },
);

test(
  'a rank in a table, the rank charts and the CPU boxes work by keyboard',
  'run',
  async (page, { balance }) => {
    await reach(page, 'calls', '#calls a', 2);
    await press(page, 'Enter', 'Escape');
    assert.equal(await focused(page), `rank ${balance.calls[0].max_rank}`);

    await reach(page, 'balance', '#balance .pair', 4);
    await press(page, 'ArrowDown', 'ArrowDown', 'Enter');
    assert.deepEqual([await selectedRank(page), await focused(page)], ['Rank 1', 'The selected rank']);
    await press(page, 'Escape');

    await reach(page, 'placement', '.cpu', 8);
    await press(page, 'ArrowRight');
    assert.match(await page.textContent('.tip'), /^CPU \d+, core \d+\n.* of ranks 8, 12 /);
    await press(page, 'Enter');
    assert.equal(await selectedRank(page), 'Rank 8');
    assert.equal(await page.textContent('aside dt:text-is("Same CPUs as") + dd'), 'rank 12');
    await press(page, 'Escape');
    assert.match(await focused(page), /ranks 8, 12/);
    await press(page, 'Tab');
    assert.equal(await page.locator('.cpu:focus').count(), 0);
  },
);

test(
  'hidden columns are counted, and come into view',
  'run',
  async (page) => {
    const seen = new Set();
    await reach(page, 'calls', '#calls [aria-label="Later columns"]', 2);
    const hidden = parseInt(await page.textContent('#calls .sideways span'));
    const inView = () => page.locator('#calls th:not(.cut)').allTextContents();
    assert.equal((await inView()).length + hidden, 9);
    for (let turns = 0; turns < 4; turns++) {
      for (const title of await inView()) seen.add(title);
      await press(page, 'Enter');
    }
    assert.equal(seen.size, 9);
    assert.equal(await focused(page), 'Later columns');
  },
  { viewport: { width: 390, height: 800 } },
);
