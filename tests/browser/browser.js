// Headless Chromium for the tests and the benchmark.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export function launchBrowser() {
  return chromium.launch({
    executablePath:
      process.env.CHROMIUM || execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}
