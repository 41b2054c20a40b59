// The web chat of examples/chat, in a browser.

import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';

import { MARKUP, PHONE, launch, sees } from '../browser/browser.mjs';
import { PATIENCE_MS, startStack } from '../../support/stack.mjs';
import { startChat } from './chat_app.mjs';

describe('the web chat', () => {
  let stack, chat, browser;
  before(async () => {
    stack = await startStack();
    [chat, browser] = await Promise.all([
      startChat(stack, { SCRIPTED_WORD_MS: 300 }),
      launch(stack),
    ]);
  });
  after(async () => {
    await browser?.close();
    await chat?.stop().finally(() => stack.stop());
  });

  const test = (name, run, options) =>
    it(name, async () => {
      const page = await browser.newPage(options);
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.message));
      page.setDefaultTimeout(PATIENCE_MS);
      await page.goto(chat.url);
      await run(page);
      assert.deepEqual(faults, []);
    });

  async function say(page, text) {
    await page.locator('body:not([inert]) input').fill(text);
    await page.keyboard.press('Enter');
  }

  test('a reply goes on after a reload, and is whole after a restart of its server', async (page) => {
    await page.getByRole('button', { name: 'Tell me a story' }).click();
    await sees(page, 'In the days');
    await page.reload();
    await page
      .locator('[aria-busy=true]', { hasText: /^In the days of steamships, a traveller/ })
      .waitFor();

    await chat.stop();
    chat = await startChat(stack, { PORT: new URL(chat.url).port, SCRIPTED_WORD_MS: 10 });
    const reply = page.locator('.reply[aria-busy=false]');
    const shown = await reply.textContent();
    assert.match(shown, /^In the days(?![^]*In the days)[^]*a reload loses nothing\.$/);
    await page.reload();
    assert.equal(await reply.textContent(), shown);
  });

  test(
    'a refund waits for approval, across a reload and a double tap',
    async (page) => {
      await say(page, 'Please refund order 77');
      await sees(page, 'Refund $48 for order 77?');
      await page.reload();
      await page.getByRole('button', { name: 'Approve' }).dblclick();
      await sees(page, 'in a few days.');
      await say(page, 'And refund 78');
      await page.getByRole('button', { name: 'Decline' }).click();
      await sees(page, 'left the order as it is.');
      assert.deepEqual(await page.locator('.note').allTextContents(), [
        'Refunded $48 for order 77',
        'Declined',
      ]);
      assert.equal(await page.locator('.approval').count(), 0);
    },
    PHONE,
  );

  test('a new message interrupts, and the model still knows of the old one', async (page) => {
    await say(page, 'Refund it');
    await sees(page, 'Needs your approval');
    await say(page, 'No, a story');
    await sees(page, 'In the days');
    await say(page, MARKUP);
    await sees(page, 'your message number 3.');
    assert.equal(await page.locator('.ending').first().textContent(), 'Interrupted');
    assert.equal(await page.locator('.approval').count(), 0);
    assert.equal(await page.locator('.message').last().textContent(), MARKUP);

    await page.getByRole('button', { name: 'New chat' }).click();
    await sees(page, 'A chat that keeps its place');
  });
});
