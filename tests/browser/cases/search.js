// The topology's search, and the filter of a long table.
import assert from 'node:assert/strict';
import { rows, selectedRank, test, treeRows } from '../harness.js';

const box = (page) => page.locator('#topology').getByRole('searchbox');

async function find(page, text) {
  await box(page).fill(text);
  return (await treeRows(page)).join(', ');
}

test('search finds a host, a rank, a pid or a thread', 'run', async (page, { ranks }) => {
  const { pid, threads } = ranks[7];
  const cases = [
    ...[
      '7',
      'rank 7',
      'Rank7',
      'rank=7',
      '#rank=7.',
      `${pid}`,
      `pid: ${pid}`,
      'node4 7',
      'rank 7 on node 4',
    ].map((text) => [text, 'Node node4, Rank 7']),
    ['0-1,5', 'Node node1, Rank 0, Node node2, Rank 1, Rank 5'],
    ['rank 1, rank 5', 'Node node2, Rank 1, Rank 5'],
    ['node[1-2] ranks 0-3', 'Node node1, Rank 0, Node node2, Rank 1'],
    ['node1,node3 0-3', 'Node node1, Rank 0, Node node3, Rank 2'],
    ['node1 7', ''],
    ['node3 elsewhere', ''],
    ['pid 7', ''],
  ];
  for (const [text, found] of cases) assert.equal(await find(page, text), found, text);
  assert.match(await page.textContent('#topology [role=status]'), /^Nothing matches “pid 7”/);
  assert.match(await find(page, ' NODE3 '), /^Node node3, Rank 2, Rank 6/);
  assert.equal(await page.textContent('#topology [role=status]'), '“NODE3” finds 8 of 32 processes.');
  assert.match(await find(page, `${threads[1].tid}`), /^Node node4, Rank 7, Thread/);
  assert.match(await page.textContent('#topology tr.pointed'), new RegExp(`^Thread ${threads[1].tid}`));
});

test('search reads large numbers, and clearing it folds the nodes again', 'large', async (page) => {
  assert.equal(await find(page, '15,555'), 'Node node156, Rank 15555');
  assert.match(await find(page, 'node 156'), /^Node node156, Rank 15500,/);
  assert.match(await find(page, 'node15'), /^Node node15, Rank 1400,/);
  assert.match(await page.textContent('#topology [role=status]'), /100 of 20,000/);
  assert.match(await find(page, ''), /^Node node1, Node node2,/);
  await box(page).fill('rank=15555');
  await page.keyboard.press('Enter');
  assert.equal(await selectedRank(page), 'Rank 15555');
});

test(
  'a long table is filtered and sorted, and prints its rows from the first',
  'many-hosts',
  async (page) => {
    const hosts = async (part) => (await rows(page, `#hosts ${part}`)).map(([host]) => host);
    await page.getByLabel('Filter hosts').fill('HOST_9 1980');
    assert.deepEqual(await hosts('.table'), ['host_99']);
    await page.getByLabel('Filter hosts').fill('');
    await page.getByRole('button', { name: 'Memory taken' }).click();
    await page.getByRole('button', { name: 'Memory taken' }).click();
    await page.locator('#hosts .long').evaluate((scroller) => (scroller.scrollTop = 1e6));
    await page.getByText('Rows 87 to 100 of 100').waitFor();
    await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
    const printed = await hosts('.paper');
    assert.deepEqual([printed[0], printed.length], ['host_0', 100]);
  },
);
