import assert from 'node:assert/strict';
import { click, confirm, connection, hasCount, press, rows, sees, suite } from './browser.mjs';
import { ask, range, receive, send, sendAll, settle } from './mail.mjs';

const MANY = 10_000;
const MOST_ELEMENTS = 2000;

async function assertBounded(page) {
  const elements = await page.locator('*').count();
  assert.ok(elements < MOST_ELEMENTS, `${elements} elements`);
}

const toEach = (count, address) => range(count).map((n) => ({ to: address(n), payload: n }));

suite('long lists', { 'mailbox.max-queued': MANY, 'mailbox.max-attempts': 1 }, (test) => {
  test('10,000 mailboxes are paged, sorted and filtered', async ({ visitor, agent }) => {
    await sendAll(
      agent,
      toEach(MANY, (n) => `task:${n}`),
    );
    await send(agent, 'task:7777', 'one more');
    const page = await visitor.console(`mailboxes?workspace=${agent.workspace}`);
    const mailboxes = rows(page, 'Mailboxes');
    await sees(page, '1–50 of 10,000');
    await hasCount(mailboxes, 50);
    await assertBounded(page);

    await press(page, 'Address');
    await press(page, 'Next');
    await sees(mailboxes.first(), 'task:50');
    await press(page, 'Queued');
    await sees(mailboxes.first(), 'task:7777');
    await page.getByLabel('Filter mailboxes').fill(' TASK:999');
    await hasCount(mailboxes, 11);

    const view = await visitor.view(agent, { addresses: ['task:*'] });
    await sees(view, 'Only new activity is shown');
    await send(agent, 'task:5', 'news');
    await sees(view.getByRole('listitem'), 'news');
  });

  test('10,000 dead letters are grouped, paged and discarded', async ({ visitor, agent }) => {
    await sendAll(
      agent,
      toEach(MANY, () => 'task:doomed'),
    );
    const take = () => receive(agent, 'task:doomed', { max: 500, takeover: true });
    const fail = (delivery, n) => settle(agent, delivery, 'fail', { error: `timeout ${n}` });
    await Promise.all((await take()).map(fail));
    // Each takeover lapses the batch before it, and one attempt is all that a message has here.
    while ((await take()).length > 0);
    const page = await visitor.console('dead-letters');
    await sees(page, '1–50 of 10,000');
    await hasCount(rows(page, 'Dead letters'), 50);
    await hasCount(rows(page, 'Errors'), 2);
    await assertBounded(page);

    await click(rows(page, 'Errors').filter({ hasText: '9,500' }).getByRole('button'));
    await sees(page, '1–50 of 9,500');
    await press(page, 'Discard all…');
    await confirm(page, 'Discard');
    await sees(page, 'Discarded 9,500 dead letters.');
    await press(page, 'Show every error');
    await sees(page, '1–50 of 500');
    await sees(rows(page, 'Errors'), 'timeout …');
  });

  test('a burst leaves the view and the tail with the newest', async ({ visitor, agent }) => {
    const tail = await visitor.console(`tail?workspace=${agent.workspace}`);
    await connection(tail, 'Connected');
    const view = await visitor.view(agent, { addresses: ['task:1'] });
    const newest = (
      await sendAll(
        agent,
        toEach(2500, () => 'task:1'),
      )
    ).at(-1);
    await sees(rows(tail, 'Events').first(), newest.id);
    await sees(tail, '1–50 of 2,000');
    await sees(view.getByRole('listitem').first(), newest.id);
    await hasCount(view.getByRole('listitem'), 100);
    await Promise.all([tail, view].map(assertBounded));
    await press(view, 'Show earlier');
    await hasCount(view.getByRole('listitem'), 200);
  });

  test("3,000 of other people's questions cost a view no requests", async ({ visitor, agent }) => {
    const theirs = toEach(3000, () => 'human:other').map((each) => ({ ...each, kind: 'question' }));
    await sendAll(agent, theirs);
    await ask(agent, 'task:1', 'human:oncall', 'Yours?');
    const page = await visitor.view(agent, { addresses: ['human:oncall'] });
    await sees(page.getByRole('region', { name: 'Open questions' }), 'Yours?');
    const requests = await page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => name),
    );
    assert.equal(
      requests.filter((url) => url.includes('/v1/questions?') && url.includes('after=')).length,
      0,
    );
    assert.ok(requests.some((url) => url.includes('/v1/questions?')));
  });
});
