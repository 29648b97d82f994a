// Paper shows all that the sections declare, or says what it left out.
import { layoutFaults, settle } from './layout.js';

const A4_PX = 703; // within the margins of print.css

/** Runs in the page. */
function omissions() {
  const squeezed = (text) => text.replace(/[\s`]/g, '').toLowerCase();
  const printed = squeezed(document.body.innerText);
  const wordsOf = (block) => {
    if (block.kind === 'figures') return block.figures.flatMap(({ label, text }) => [label, text]);
    if (block.kind === 'card') return [block.title, block.text, block.fix, block.command];
    if (block.kind !== 'table') return [block.text, block.remark];
    const notice = new RegExp(`onlythefirst(\\d+)of${block.rows.length.toLocaleString('en')}rows`);
    return block.rows
      .slice(0, notice.exec(printed)?.[1])
      .flatMap((row) => row.filter((_, i) => block.columns[i].layout !== 'bar'))
      .map((cell) => [cell].flat()[0]);
  };
  const { blocks } = JSON.parse(`${document.getElementById('data').textContent} `);
  // These two show one rank, or one row's jobs, at a time.
  const words = blocks.filter(({ id }) => !['rank-panels', 'summary-jobs'].includes(id)).flatMap(wordsOf);
  const hidden = [...document.querySelectorAll('.flame button, .cpu, .plot')].filter(
    (part) => !part.checkVisibility(),
  );
  return [
    ...words.filter((text) => text && text !== '-' && !printed.includes(squeezed(text))),
    ...hidden.map((part) => part.outerHTML.slice(0, 70)),
  ].map((text) => `left out: ${text}`);
}

/** Browsers announce printing while the page is still laid out for the screen. */
export async function printFaults(page) {
  const screen = page.viewportSize();
  await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize({ width: A4_PX, height: 1000 });
  await settle(page);
  const faults = [...(await page.evaluate(layoutFaults)), ...(await page.evaluate(omissions))];
  await page.emulateMedia({ media: 'screen' });
  await page.setViewportSize(screen);
  await page.evaluate(() => dispatchEvent(new Event('afterprint')));
  return faults.map((fault) => `in print, ${fault}`);
}
