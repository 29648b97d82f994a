// A smoke test in Firefox. Playwright drives only its own build, so this speaks Marionette, Firefox's protocol.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { layoutFaults } from './guards/layout.js';

const KEYS = { enter: '\uE007', escape: '\uE00C' };
const PREFERENCES = {
  'marionette.port': 0, // any free one, on loopback
  // No traffic in the background.
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.trr.mode': 5,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.push.connection.enabled': false,
};

function startFirefox(profile) {
  mkdirSync(profile);
  const lines = Object.entries(PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
  );
  writeFileSync(`${profile}/user.js`, lines.join('\n'));
  return spawn(
    process.argv[2],
    ['--headless', '--marionette', '--no-remote', '--profile', profile, 'about:blank'],
    {
      stdio: 'ignore',
      env: {
        ...process.env,
        HOME: profile,
        MOZ_REMOTE_SETTINGS_DEVTOOLS: '1',
        MOZ_CRASHREPORTER_DISABLE: '1',
      },
    },
  );
}

/** Each is JSON, after its length in bytes and a colon. */
async function* messagesOf(socket) {
  let held = Buffer.alloc(0);
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk]);
    for (let start; (start = held.indexOf(':') + 1);) {
      const end = start + Number(held.subarray(0, start - 1));
      if (held.length < end) break;
      yield JSON.parse(held.subarray(start, end));
      held = held.subarray(end);
    }
  }
}

/** Returns a function that sends a command and gives its result. */
async function openSession(firefox, profile) {
  const portFile = `${profile}/MarionetteActivePort`;
  const port = () => existsSync(portFile) && Number(readFileSync(portFile));
  while (!port()) {
    assert.equal(firefox.exitCode ?? firefox.signalCode, null, 'Firefox has ended');
    await sleep(100);
  }
  const socket = connect(port(), '127.0.0.1');
  const messages = messagesOf(socket);
  await messages.next(); // its greeting
  return async (command, parameters = {}) => {
    const text = JSON.stringify([0, 1, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = (await messages.next()).value;
    assert.equal(error, null);
    return result?.value;
  };
}

async function smokeTest(send) {
  const frames = 'await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))';
  const evaluate = (work) =>
    send('ExecuteScript', { script: `return (async () => { ${frames}; return (${work})(); })()` });
  const type = async (selector, text) => {
    const [id] = Object.values(await send('FindElement', { using: 'css selector', value: selector }));
    await send('ElementSendKeys', { id, text });
  };
  await send('NewSession', { timeouts: { script: 120_000 } });
  for (const name of ['many-hosts', 'study', 'long']) {
    await send('Navigate', { url: pathToFileURL(`${name}.html`).href });
    const json = JSON.parse(readFileSync(`${name}.json`));
    const headline = await evaluate(() => document.querySelector('.headline').textContent);
    assert.equal(headline, (json.verdict?.headline ?? json.summary).replaceAll('`', ''));
    for (const width of [500, 1280]) {
      await send('SetWindowRect', { width, height: 900 }); // its windows are at least 450 px wide
      assert.deepEqual(await evaluate(layoutFaults), [], `${name} at ${width} px`);
    }
  }
  await type('#topology input', `rank=11${KEYS.enter}`);
  assert.equal(await evaluate(() => document.activeElement.querySelector('h2').textContent), 'Rank 11');
  await type('aside', KEYS.escape);
  assert.deepEqual(
    await evaluate(() => [document.querySelector('aside').hidden, document.activeElement.type]),
    [true, 'search'],
  );
}

const profile = resolve('profile');
const firefox = startFirefox(profile);
const ended = once(firefox, 'exit');
try {
  await smokeTest(await openSession(firefox, profile));
  console.log('ok: the pages draw and answer in Firefox');
} finally {
  firefox.kill();
  await ended;
}
