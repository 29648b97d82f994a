// Prints the milliseconds from asking for a page to its first drawn frame: the median of five fresh tabs.
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../browser/browser.js';

const browser = await launchBrowser();
const times = [];
while (times.length < 5) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(process.argv[2]).href);
  await page.waitForSelector('#topology tbody tr', { state: 'attached' });
  times.push(
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
    ),
  );
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[2].toFixed(0));
