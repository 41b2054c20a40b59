import assert from 'node:assert/strict';
import { eventually } from '../../support/stack.mjs';
import { MARKUP, assertInert, click, hasCount, press, sees, suite } from './browser.mjs';
import { ask, claim, receive, send, settle, submit } from './mail.mjs';

const ONCALL = { addresses: ['human:oncall'], answer: true };

const entry = (page, { id }) =>
  page.getByRole('region', { name: 'Timeline' }).locator(`[data-id="${id}"]`);
const questions = (page) =>
  page.getByRole('region', { name: 'Open questions' }).locator('li:not(.closed)');

suite('the Session View', {}, (test) => {
  test("an invited person answers an agent's question", async ({ visitor, agent }) => {
    const page = await visitor.view(agent, ONCALL);
    await sees(page, 'Nothing yet');
    const question = await ask(agent, 'task:deploy', 'human:oncall', 'Roll back?');
    const waiting = agent.get(`/v1/messages/${question.id}/answer?waitSeconds=60`);
    await sees(questions(page), 'Roll back?');
    assert.match(await page.title(), /^\(1\)/);

    await page.getByLabel('Your answer').focus();
    await page.keyboard.type('Yes, "now"');
    await receive(agent, 'human:oncall');
    await sees(entry(page, question), 'delivering');
    await page.keyboard.type(', please');
    await page.keyboard.press('Control+Enter');

    const { payload, from } = await waiting;
    assert.deepEqual([payload, from], ['Yes, "now", please', 'human:oncall']);
    await hasCount(questions(page), 0);
    await sees(entry(page, question), 'Answered by human:oncall');
  });

  test('an answer in JSON is checked, and keeps its digits', async ({ visitor, agent }) => {
    const question = await ask(agent, 'task:1', 'human:oncall', 'Which account?');
    const page = await visitor.view(agent, { addresses: ['human:*'], answer: true });
    await page.getByLabel('Send as JSON').check();
    await page.getByLabel('Your answer').fill('1, "from": "task:1"');
    await press(page, 'Send answer');
    await sees(page, 'That is not JSON.');
    await page.getByLabel('Your answer').fill('{"id": 18446744073709551617}');
    await press(page, 'Send answer');
    await sees(entry(page, question), '18446744073709551617');
    const { text } = await agent.request('GET', `/v1/messages/${question.id}/answer`);
    assert.ok(text.includes('{"id": 18446744073709551617}'), text);
  });

  test('an answer refused by a freeze is kept for another try', async (given) => {
    const { stack, visitor, agent } = given;
    await ask(agent, 'task:1', 'human:oncall', 'Go on?');
    const page = await visitor.view(agent, ONCALL);
    await page.getByLabel('Your answer').fill('Go on');
    await stack.admin.put('/administration/freeze', { frozen: true });
    try {
      await press(page, 'Send answer');
      await sees(page.getByRole('alert'), /frozen/i);
    } finally {
      await stack.admin.put('/administration/freeze', { frozen: false });
    }
    await press(page, 'Send answer');
    await sees(page, 'Your answer was sent.');
  });

  test('without the right to answer there is no box', async ({ visitor, agent }) => {
    const question = await ask(agent, 'task:1', 'human:oncall', 'Go on?');
    const page = await visitor.view(agent, { addresses: ['human:oncall'] });
    await sees(questions(page), 'Your invite does not allow answering.');
    assert.equal(await page.getByRole('textbox').count(), 0);
    await agent.delete(`/v1/messages/${question.id}`);
    await hasCount(questions(page), 0);
  });

  test("a team's question shows once, and goes when another member answers", async (given) => {
    const { visitor, agent } = given;
    const members = ['human:a', 'human:b', 'task:c'];
    await agent.put('/v1/teams/team:ops', { members, fanout: 'all' });
    await ask(agent, 'run:1', 'team:ops', 'Who takes this?');
    const page = await visitor.view(agent, { addresses: ['human:*'], answer: true });
    await hasCount(questions(page), 1);
    const [copy] = await receive(agent, 'task:c');
    await agent.post(`/v1/messages/${copy.id}/answer`, { payload: 'Mine', from: 'task:c' });
    await hasCount(questions(page), 0);
  });

  test("the timeline follows each state, and holds nobody else's mail", async (given) => {
    const { visitor, agent } = given;
    const page = await visitor.view(agent, { addresses: ['task:*'], queues: ['default'] });
    await send(agent, 'run:private', 'not for the viewer');
    const sent = await send(agent, 'run:1', 'outgoing', { from: 'task:1' });
    await sees(entry(page, sent), 'queued');
    const [delivery] = await receive(agent, 'run:1');
    await sees(entry(page, sent), 'delivering');
    await settle(agent, delivery, 'ack');
    await sees(entry(page, sent), 'handled');
    assert.equal(await page.getByText('not for the viewer').count(), 0);

    const turn = await submit(agent, 'chat-1', 'a turn');
    await settle(agent, (await claim(agent))[0], 'ack', { result: 'its result' });
    await sees(entry(page, turn), 'its result');
  });

  test('markup in a payload, an error and an answer stays text', async ({ visitor, agent }) => {
    const failed = await send(agent, 'human:oncall', 'plain');
    const [delivery] = await receive(agent, 'human:oncall');
    await settle(agent, delivery, 'fail', { error: MARKUP, retry: false });
    const prose = await send(agent, 'human:oncall', MARKUP);
    const question = await ask(agent, 'task:1', 'human:oncall', { '<b>key</b>': '<script>' });
    const page = await visitor.view(agent, ONCALL);
    await sees(questions(page), '"<b>key</b>": "<script>"');
    await page.getByLabel('Your answer').fill(MARKUP);
    await press(page, 'Send answer');
    for (const message of [failed, prose, question]) await assertInert(entry(page, message));
  });

  test('a long payload is cut until it is asked for', async ({ visitor, agent }) => {
    const message = await send(agent, 'human:oncall', `${'"word" '.repeat(50_000)}the end`);
    const page = await visitor.view(agent, ONCALL);
    assert.ok((await entry(page, message).textContent()).length < 2000);
    await click(page.getByRole('button', { name: /^Show all/ }));
    await eventually(async () =>
      assert.match(await entry(page, message).textContent(), /the end$/),
    );
  });
});
