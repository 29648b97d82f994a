// Runs the tests of the named files in one browser.
import { runTests } from './harness.js';

for (const name of process.argv.slice(2)) await import(`./${name}.js`);
await runTests();
