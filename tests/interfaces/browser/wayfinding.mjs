import assert from 'node:assert/strict';
import { eventually } from '../../support/stack.mjs';
import { follow, hasCount, hasTexts, press, rows, sees, suite } from './browser.mjs';
import { deadTurn, range, receive, send, sendAll, settle } from './mail.mjs';

suite('finding the way', {}, (test) => {
  test("times and findings go by the server's clock", async ({ stack, visitor, agent }) => {
    await send(agent, 'task:1', 'not due yet', { delaySeconds: 3600 });
    await eventually(async () => {
      const { text } = await stack.admin.request('GET', '/metrics');
      assert.match(text, /^restante_last_sweep_timestamp_seconds [1-9]/m);
    });
    await visitor.context.clock.setSystemTime(Date.now() + 11 * 3600_000);
    const page = await visitor.console();
    await sees(page.getByRole('region', { name: 'Health' }), /just now|(s|min) ago/);
    await sees(page, 'All is well');
  });

  test('Back returns to the same page of a list, sorted and scrolled as it was', async (given) => {
    const { visitor, agent } = given;
    await sendAll(
      agent,
      range(120).map((n) => ({ to: `task:${n}`, payload: n })),
    );
    const page = await visitor.console(`mailboxes?workspace=${agent.workspace}`);
    for (const name of ['Address', 'Address', 'Next']) await press(page, name);
    const link = page.getByRole('link', { name: 'task:25', exact: true });
    await link.scrollIntoViewIfNeeded();
    const before = await link.boundingBox();
    await follow(page, 'task:25');
    await sees(page, 'Last received');
    await page.goBack();
    await sees(page, '51–100 of 120');
    await sees(rows(page, 'Mailboxes').first(), 'task:69');
    await eventually(async () => assert.deepEqual(await link.boundingBox(), before));
  });

  test('a long name is shown to its end, and leaves the buttons in view', async ({
    stack,
    visitor,
  }) => {
    const long = (kind) => `${kind}-${'customer-support-europe-'.repeat(5)}0001`;
    const agent = await stack.workspace(long('workspace'));
    await deadTurn(agent, long('chat'), long('error'), 'work', long('queue'));
    await agent.put(`/v1/teams/team:${long('team')}`, { members: [long('member')] });
    await send(agent, long('address'), 'hello');
    await stack.admin.put(`/administration/workspaces/${agent.workspace}`, { maxBytes: 900 << 20 });
    const page = await visitor.console();
    const places = {
      'dead-letters': 'chat',
      conversations: 'chat',
      tokens: 'workspace',
      teams: 'member',
      workspaces: 'workspace',
      mailboxes: 'address',
    };
    for (const [place, kind] of Object.entries(places)) {
      await page.goto(`/console/#/${place}?workspace=${agent.workspace}`);
      await sees(page.locator(`.shell:has([data-section=${place}][aria-current]) td`), long(kind));
      const spilling = await page.evaluate(() =>
        [...document.querySelectorAll('html, .table, td')]
          .filter((box) => box.scrollWidth > box.clientWidth)
          .map((box) => box.textContent),
      );
      assert.deepEqual(spilling, [], place);
    }
  });

  test('a mailbox tells incoming from outgoing, and a mistyped name from a real one', async (given) => {
    const { visitor, agent } = given;
    await send(agent, 'task:12', 'in', { from: 'run:1' });
    await send(agent, 'run:2', 'out', { from: 'task:12' });
    await deadTurn(agent, 'chat-12', 'broken');
    const place = (kind, id) => `${kind}?workspace=${agent.workspace}&id=${id}`;
    const page = await visitor.console(place('mailbox', 'task:12'));
    await hasTexts(rows(page, 'Messages').locator('.wide'), [
      'Outgoing to run:2',
      'Incoming from run:1',
    ]);
    await hasCount(page.getByText('There is no'), 0);
    for (const [kind, id, what] of [
      ['mailbox', 'task:1', 'mailbox'],
      ['mailbox', 'team:typo', 'team'],
      ['conversation', 'chat-1', 'conversation'],
    ]) {
      await page.goto(`/console/#/${place(kind, id)}`);
      await sees(page, `There is no ${what} of this name in ${agent.workspace}.`);
    }
  });

  test('a thread shows each reply under what it replies to', async ({ visitor, agent }) => {
    const reply = (to, from, payload, { id }) => send(agent, to, payload, { from, inReplyTo: id });
    const plan = await send(agent, 'task:b', 'the plan', { from: 'task:a' });
    const doubt = await reply('task:a', 'task:b', 'a doubt', plan);
    await reply('task:a', 'task:b', 'a second doubt', plan);
    await send(agent, 'task:a', 'another matter');
    await reply('task:b', 'task:a', 'no fear', doubt);
    const page = await visitor.console(`message?workspace=${agent.workspace}&id=${doubt.id}`);
    const thread = page.getByRole('region', { name: 'Thread' });
    await sees(thread.locator('[aria-current]'), doubt.id);
    await hasCount(thread.locator('.payload'), 0);
    await press(thread, 'Show payloads');
    await hasTexts(thread.locator('.payload'), [
      'the plan',
      'a doubt',
      'no fear',
      'a second doubt',
    ]);
    const [root, first, nested, second] = await thread
      .locator('.payload')
      .evaluateAll((all) => all.map((each) => each.offsetLeft));
    assert.ok(root < first && first < nested && first === second);
  });

  test("a message's history has the error of each failure", async ({ visitor, agent }) => {
    const { id } = await send(agent, 'task:1', 'work');
    for (const error of ['no route to host', 'quota exceeded']) {
      const [delivery] = await receive(agent, 'task:1', { waitSeconds: 60 });
      await settle(agent, delivery, 'fail', { error, delaySeconds: 0 });
    }
    const page = await visitor.console(`message?workspace=${agent.workspace}&id=${id}`);
    const failures = rows(page, 'History').filter({ hasText: 'message.failed' });
    await hasTexts(failures.locator('.wide'), ['no route to host', 'attempt 2 · quota exceeded']);
  });
});
