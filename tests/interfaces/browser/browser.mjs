// Headless Chromium in front of a real stack or, with RESTANTE_BROWSER=firefox-esr, Debian's Firefox.

import assert from 'node:assert/strict';
import { X509Certificate, createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, firefox } from 'playwright-core';
import { PATIENCE_MS, eventually, startStack } from '../../support/stack.mjs';

const SKIPPED = 77;
const PROGRAM = process.env.RESTANTE_BROWSER ?? 'chromium';
export const IS_FIREFOX = PROGRAM.startsWith('firefox');

/** Text that would run a script, load an image and add elements, were it ever taken for markup. */
export const MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>';

export const PHONE = {
  viewport: { width: 360, height: 740 },
  isMobile: !IS_FIREFOX,
  hasTouch: !IS_FIREFOX,
};

/** Just past what the pages take for a double tap. */
const SEPARATE = { ms: 520, px: 34 };

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, PROGRAM))
  .find((file) => existsSync(file));
if (!executablePath) {
  console.log(`This test needs ${PROGRAM} on PATH. './dev test' installs chromium.`);
  process.exit(SKIPPED);
}

/** Chromium trusts the stack's certificate and no other self-signed one. Firefox has no such switch. */
export function launch(stack, options) {
  if (IS_FIREFOX) return firefox.launch({ channel: 'moz-firefox', executablePath });
  const { publicKey } = new X509Certificate(readFileSync(stack.caFile));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const pin = createHash('sha256').update(key).digest('base64');
  const args = [`--ignore-certificate-errors-spki-list=${pin}`, '--disable-gpu', '--disable-quic'];
  return chromium.launch({ executablePath, args, ...options });
}

/** One person's browser profile. */
export class Visitor {
  /** Uncaught errors, breaches of the content security policy, and requests to other origins. */
  faults = [];

  static async arrive(browser, stack, options = {}) {
    const visitor = new Visitor();
    const context = await browser.newContext({
      baseURL: stack.url,
      locale: 'en-GB',
      ignoreHTTPSErrors: IS_FIREFOX,
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on('weberror', (fault) => visitor.faults.push(fault.error().stack));
    context.on('console', (line) => {
      if (/Content.Security.Policy|Trusted/i.test(line.text())) visitor.faults.push(line.text());
    });
    context.on('request', (request) => {
      if (!request.url().startsWith(`${stack.url}/`)) visitor.faults.push(request.url());
    });
    return Object.assign(visitor, { stack, context });
  }

  async open(url) {
    const page = await this.context.newPage();
    await page.goto(url);
    return page;
  }

  /** Signs in through the form, at a place such as `mailboxes?workspace=a`. */
  async console(place = '', token = this.stack.admin.token) {
    const page = await this.open(`/console/#/${place}`);
    await page.getByLabel('Admin token').fill(token);
    await press(page, 'Sign in');
    await page.getByRole('navigation').waitFor();
    return page;
  }

  /** Has `agent` make an invite, and accepts it. */
  async view(agent, invite) {
    const page = await this.open((await agent.post('/v1/invites', invite)).url);
    await press(page, 'Open the view');
    await connection(page, 'Connected');
    await page.getByText('Loading…').waitFor({ state: 'detached' });
    return page;
  }
}

/**
 * Declares tests that share a stack and a browser. `declare` is given `test(name, run)`, and each
 * `run` gets the stack, an agent in a new workspace, and a visitor with an empty profile.
 */
export function suite(title, settings, declare) {
  describe(title, () => {
    let stack, browser;
    before(async () => {
      stack = await startStack(settings);
      browser = await launch(stack);
    });
    after(async () => {
      await browser?.close();
      await stack?.stop();
    });
    declare((name, run, options) =>
      it(name, async () => {
        const visitor = await Visitor.arrive(browser, stack, options);
        try {
          await run({ stack, visitor, agent: await stack.workspace() });
        } finally {
          await visitor.context.close();
          assert.deepEqual(visitor.faults, []);
        }
      }),
    );
  });
}

async function centreOf(locator) {
  const { x, y, width, height } = await eventually(async () => {
    await locator.scrollIntoViewIfNeeded();
    return (await locator.boundingBox()) ?? assert.fail(`${locator} is not on show`);
  });
  return { x: x + width / 2, y: y + height / 2 };
}

const lastClicks = new WeakMap();

/** Clicks once, and never so soon after a click in the same place as to make a double tap. */
export async function click(locator) {
  const { x, y } = await centreOf(locator);
  const last = lastClicks.get(locator.page());
  if (last && Math.hypot(x - last.x, y - last.y) < SEPARATE.px)
    await sleep(Math.max(0, last.at + SEPARATE.ms - Date.now()));
  await locator.click();
  lastClicks.set(locator.page(), { x, y, at: Date.now() });
}

export const buttonIn = (scope, name) => scope.getByRole('button', { name, exact: true });

export const press = (scope, name) => click(buttonIn(scope, name));

export const follow = (page, name) => click(page.getByRole('link', { name, exact: true }).first());

/** Firefox cannot date a tap, so there the second is an event that counts as a second click. */
async function tapTwiceByCount(page, spot, between) {
  await page.mouse.click(spot.x, spot.y);
  await between(spot);
  await page.evaluate(({ x, y }) => {
    const second = { bubbles: true, cancelable: true, detail: 2, clientX: x, clientY: y };
    document.elementFromPoint(x, y).dispatchEvent(new MouseEvent('click', second));
  }, spot);
}

/** The second is dated 250 ms after the first, and counts as a first click, as on some phones. */
async function tapTwiceByTime(page, spot, between) {
  const input = await page.context().newCDPSession(page);
  const tap = async (timestamp) => {
    for (const type of ['mousePressed', 'mouseReleased'])
      await input.send('Input.dispatchMouseEvent', {
        type,
        ...spot,
        timestamp,
        button: 'left',
        clickCount: 1,
      });
  };
  const began = Date.now() / 1000;
  await tap(began);
  await between(spot);
  await tap(began + 0.25);
}

/** Taps `locator`, runs `between`, and taps the same spot again, as a double tap however long that took. */
export async function doubleTap(locator, between) {
  const page = locator.page();
  const spot = await centreOf(locator);
  await (IS_FIREFOX ? tapTwiceByCount : tapTwiceByTime)(page, spot, between);
  lastClicks.set(page, { ...spot, at: Date.now() });
}

/** Holds the next request that matches, and resolves to its route once it has been made. */
export async function intercept(page, url, trigger) {
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  await page.route(url, hold, { times: 1 });
  await trigger();
  return held;
}

/** The page's next POST reaches the server, and then fails as if the line had dropped. */
export const loseNextReply = (page) =>
  page.evaluate(() => {
    const { fetch } = window;
    window.fetch = async (url, options) => {
      if (options.method !== 'POST') return fetch(url, options);
      window.fetch = fetch;
      await fetch(url, options);
      throw new TypeError('Failed to fetch');
    };
  });

export const sees = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

export const rows = (page, name) =>
  page.getByRole('table', { name, exact: true }).locator('tbody tr');

export const connection = (page, state) =>
  page.getByRole('status', { name: 'Connection' }).getByText(state, { exact: true }).waitFor();

export const hasTexts = (locator, expected) =>
  eventually(async () => assert.deepEqual(await locator.allTextContents(), expected));

export const hasCount = (locator, count) =>
  eventually(async () => assert.equal(await locator.count(), count));

/** Presses a button of the open dialog, and waits for the dialog to go. */
export async function confirm(page, name) {
  await press(page.getByRole('dialog'), name);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** Checks that `scope` shows MARKUP as its characters, and that the page took none of it for more. */
export async function assertInert(scope) {
  await sees(scope, MARKUP);
  const page = scope.page();
  assert.equal(await page.locator('body').locator('b, script, img[src="x"]').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
}
