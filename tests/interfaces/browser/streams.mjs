import assert from 'node:assert/strict';
import { eventually } from '../../support/stack.mjs';
import { connection, follow, hasCount, press, rows, sees, suite } from './browser.mjs';
import { deadTurn, range, send, sendAll } from './mail.mjs';

const WATCH = { addresses: ['task:1'] };
const BANNER = 'Live updates are delayed';
const QUICK = { 'bus.timeout-seconds': 0.5, 'view.durable-poll-seconds': 0.1 };

const banner = (page) => page.getByText(BANNER);

/** Waits until `locator`'s texts, which the pages show newest first, are `expected`. */
const shows = (locator, expected) =>
  eventually(async () => assert.deepEqual((await locator.allTextContents()).reverse(), expected));

const payloads = (page) => page.locator('.payload');
const tailIds = (page) => rows(page, 'Events').getByRole('link', { name: /^msg-/ });

/** Runs `during` with the sweeper, and so the bus, really stopped. */
async function withSweeperStopped(stack, during) {
  stack.signal('sweeper', 'SIGSTOP');
  try {
    await during();
  } finally {
    stack.signal('sweeper', 'SIGCONT');
  }
}

suite('live pages under faults', QUICK, (test) => {
  test('the banner comes and goes as the sweeper stops and continues', async (given) => {
    const { stack, visitor, agent } = given;
    const operator = await visitor.console();
    const page = await visitor.view(agent, WATCH);
    await hasCount(banner(page), 0);
    await withSweeperStopped(stack, async () => {
      await sees(page, BANNER);
      await connection(page, 'Connected');
      await send(agent, 'task:1', 'sent in the outage');
      await sees(page, 'sent in the outage');
      await sees(operator, 'The bus is down');
      assert.equal(await banner(page).count(), 1);
    });
    await hasCount(banner(page), 0);
  });

  test('reconnecting leaves the banner, and a healthy stream clears it', async (given) => {
    const { stack, visitor, agent } = given;
    const page = await visitor.view(agent, WATCH);
    const setOnline = async (online) => {
      await visitor.context.setOffline(!online);
      await connection(page, online ? 'Connected' : 'Reconnecting');
    };
    await withSweeperStopped(stack, async () => {
      await sees(page, BANNER);
      const first = await banner(page).elementHandle();
      await setOnline(false);
      await setOnline(true);
      await send(agent, 'task:1', 'on the second stream');
      await sees(page, 'on the second stream');
      await setOnline(false);
      assert.ok(await first.evaluate((element) => element.isConnected), 'it flickered');
    });
    await eventually(async () => assert.ok((await agent.get('/readyz')).bus));
    assert.equal(await banner(page).count(), 1);
    await setOnline(true);
    await hasCount(banner(page), 0);
  });

  test('the view and the tail resume with no gap and no duplicate', async (given) => {
    const { stack, visitor, agent } = given;
    const tail = await visitor.console(`tail?workspace=${agent.workspace}`);
    await connection(tail, 'Connected');
    const page = await visitor.view(agent, WATCH);
    const reloads = [];
    page.on(
      'request',
      (request) => request.url().includes('/v1/messages?') && reloads.push(request),
    );
    const ids = [];
    const sendTwo = async () => {
      for (const n of [ids.length, ids.length + 1]) ids.push((await send(agent, 'task:1', n)).id);
    };
    const bothShowAll = async () => {
      await shows(payloads(page), range(ids.length).map(String));
      await shows(tailIds(tail), ids);
    };
    await sendTwo();
    await bothShowAll();

    await visitor.context.setOffline(true);
    await Promise.all([page, tail].map((each) => connection(each, 'Reconnecting')));
    await sendTwo();
    await visitor.context.setOffline(false);
    await bothShowAll();

    stack.signal('nginx', 'SIGTERM');
    await connection(page, 'Reconnecting');
    await eventually(() => agent.get('/healthz'));
    await sendTwo();
    await bothShowAll();
    assert.equal(reloads.length, 0);
  });

  test('a view that has lost its place reloads', async ({ visitor, agent }) => {
    const page = await visitor.view(agent, WATCH);
    await visitor.context.setOffline(true);
    await connection(page, 'Reconnecting');
    await send(agent, 'task:1', 'in the gap');
    // A cursor from the future, as after a restore from backup, makes the server report a gap.
    await page.route('**/v1/view/events', (route) =>
      route.continue({ headers: { ...route.request().headers(), 'last-event-id': '999999999' } }),
    );
    await visitor.context.setOffline(false);
    await shows(payloads(page), ['in the gap']);
  });

  test('the console says when the server is away, and recovers', async ({ visitor, agent }) => {
    const page = await visitor.console(`mailboxes?workspace=${agent.workspace}`);
    await sees(page, 'No mailboxes yet');
    await visitor.context.setOffline(true);
    await sees(page, 'The server cannot be reached.');
    await send(agent, 'task:1', 'x');
    await visitor.context.setOffline(false);
    await sees(rows(page, 'Mailboxes'), 'task:1');
    await hasCount(page.getByText('The server cannot be reached.'), 0);
  });

  test('the tail filters and pauses', async ({ visitor, agent }) => {
    const page = await visitor.console(`tail?workspace=${agent.workspace}`);
    await connection(page, 'Connected');
    await deadTurn(agent, 'chat-1', 'broken');
    await shows(rows(page, 'Events').locator('.badge').first(), ['turn.dead']);
    await page.getByLabel('Filter events').fill('Submitted chat-1');
    await shows(rows(page, 'Events').locator('.badge'), ['turn.submitted']);

    await page.getByLabel('Filter events').fill('task:1');
    await press(page, 'Pause');
    const { id } = await send(agent, 'task:1', 'x');
    await sees(page, 'Paused, 1 new event');
    assert.equal(await tailIds(page).count(), 0);
    await press(page, 'Resume');
    await shows(tailIds(page), [id]);
  });

  test('the tail keeps its rows over a link and Back, and adds those between', async (given) => {
    const { visitor, agent } = given;
    const page = await visitor.console(`tail?workspace=${agent.workspace}`);
    await connection(page, 'Connected');
    const first = await send(agent, 'task:1', 'x');
    await follow(page, first.id);
    await sees(page, 'History');
    const second = await send(agent, 'task:1', 'y');
    await page.goBack();
    await shows(tailIds(page), [first.id, second.id]);
  });

  test('the tail names who joined, and other events do not crowd out a match', async (given) => {
    const { visitor, agent } = given;
    const page = await visitor.console(`tail?workspace=${agent.workspace}&filter=task:rare`);
    await connection(page, 'Connected');
    await agent.put('/v1/teams/team:ops/members/task:rare');
    await sendAll(
      agent,
      range(2001).map((n) => ({ to: `run:${n % 50}`, payload: n })),
    );
    const { id } = await send(agent, 'task:rare', 'x');
    await shows(tailIds(page), [id]);
    await sees(rows(page, 'Events').filter({ hasText: 'team.joined' }), 'task:rare');
  });

  test('with its stream refused, the view says why and still shows mail', async (given) => {
    const { visitor, agent } = given;
    await send(agent, 'task:1', 'before');
    const json = { error: 'too_many_waiting', message: 'too many streams are open' };
    await visitor.context.route('**/v1/view/events*', (route) =>
      route.fulfill({ status: 503, json }),
    );
    const page = await visitor.open((await agent.post('/v1/invites', WATCH)).url);
    await press(page, 'Open the view');
    await sees(page, 'Too many streams are open.');
    await sees(page, 'before');
    await send(agent, 'task:1', 'meanwhile');
    await shows(payloads(page), ['before', 'meanwhile']);
    await visitor.context.unrouteAll();
    await connection(page, 'Connected');
    await hasCount(page.getByText('Live updates are refused'), 0);
  });

  test('a tail opened during an outage has what happened in it', async ({ visitor, agent }) => {
    const page = await visitor.console();
    await sees(page, 'Needs attention');
    await visitor.context.setOffline(true);
    await page.goto(`/console/#/tail?workspace=${agent.workspace}`);
    await connection(page, 'Reconnecting');
    const { id } = await send(agent, 'task:1', 'x');
    await visitor.context.setOffline(false);
    await shows(tailIds(page), [id]);
  });
});
