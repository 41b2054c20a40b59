import assert from 'node:assert/strict';
import { confirm, hasCount, hasTexts, press, rows, sees, suite } from './browser.mjs';
import { ask, deadLetters, deadTurn } from './mail.mjs';

const PHONE_CHAT = 'agent:main:whatsapp:+15555550100';
const IDS = [
  PHONE_CHAT,
  '-1001234567890',
  'spaces/AAA/threads/BBB',
  '100% <b>sure</b>? #1 & *=%2F',
  ' Zoë  会話 🙂 ',
  `${'long/'.repeat(102)}id`,
];

suite('names as other systems make them', {}, (test) => {
  test('any conversation id is found, opened and filtered by', async ({ visitor, agent }) => {
    const turns = [];
    for (const id of IDS) turns.push(await deadTurn(agent, id, 'broken'));
    const page = await visitor.console(`conversations?workspace=${agent.workspace}`);
    const links = rows(page, 'Conversations').getByRole('link');
    for (const [i, id] of IDS.entries()) {
      await page.getByLabel('Filter conversations').fill(id);
      await hasTexts(links, [id]);
      await links.press('Enter');
      await sees(rows(page, 'Turns'), turns[i].id);
      await hasTexts(page.locator('h1'), [id]);
      await page.goBack();
    }
    await page.goto(`/console/#/conversation?workspace=${agent.workspace}&id=${PHONE_CHAT}`);
    await sees(rows(page, 'Turns'), turns[0].id);
    await page.goto('/console/#/conversation?id=a/../../queues');
    await sees(page, 'No such page');

    await page.goto(`/console/#/dead-letters?workspace=${agent.workspace}`);
    const filter = page.getByLabel('Conversation or address');
    for (const id of IDS) {
      await filter.fill(id);
      await hasTexts(rows(page, 'Dead letters').getByRole('link'), [id]);
    }
    await filter.fill(` ${PHONE_CHAT} `);
    await page.reload();
    await hasCount(rows(page, 'Dead letters'), 1);
    await press(page, 'Discard all…');
    await confirm(page, 'Discard');
    const left = (await deadLetters(agent)).map(({ conversationId }) => conversationId);
    assert.deepEqual(left, IDS.slice(1));
  });

  test('an address with a plus is opened, and answers', async ({ visitor, agent }) => {
    const address = 'sms:+15555550100';
    const question = await ask(agent, 'task:1', address, 'Confirm?');
    const page = await visitor.console(`mailbox?workspace=${agent.workspace}&id=${address}`);
    await sees(rows(page, 'Messages'), question.id);
    await press(page, 'Change ceiling…');
    await page.getByRole('spinbutton').fill('7');
    await confirm(page, 'Save');
    await sees(page, '1 / 7');

    const view = await visitor.view(agent, { addresses: [address], answer: true });
    await view.getByLabel('Your answer').fill('Yes');
    await press(view, 'Send answer');
    const { from } = await agent.get(`/v1/messages/${question.id}/answer?waitSeconds=60`);
    assert.equal(from, address);
  });
});
