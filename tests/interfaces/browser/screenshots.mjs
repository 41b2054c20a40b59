// screenshots.mjs FOLDER [SECONDS]: saves every page, light, dark and at a phone's width, once the
// charts have had SECONDS of traffic. docs/console.png is overview-light.png, and
// docs/timeline.png is timeline-light.png.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStack } from '../../support/stack.mjs';
import { Visitor, hasCount, launch, press } from './browser.mjs';
import { populate, traffic } from './sample.mjs';

const [folder, seconds = 110] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder for the screenshots.');

const DESKTOP = { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1.5 };
const LOOKS = {
  light: DESKTOP,
  dark: { ...DESKTOP, colorScheme: 'dark' },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
};

/** Each picture's place in the console, and the button to press there first, if any. */
const places = ({ message, turn, lead, opened, dead }) => ({
  overview: [''],
  mailboxes: ['mailboxes'],
  mailbox: ['mailbox?id=task:42'],
  message: [`message?id=${message.id}`, 'Show payload'],
  teams: ['teams'],
  team: ['mailbox?id=team:reviewers'],
  conversations: ['conversations'],
  conversation: [`conversation?id=${turn.conversationId}`, 'Show memory'],
  held: ['conversation?id=support-3110'],
  turn: [`turn?id=${turn.id}`, 'Show output'],
  resume: [`turn?id=${turn.id}&`, 'Resume…'],
  timeline: [`turn?id=${lead.id}&open=${opened.id}`],
  step: [`turn?id=${lead.id}&order=time`, 'budget'],
  replay: [`turn?id=${dead.id}`, 'Replay'],
  transcript: [`conversation?id=${lead.conversationId}`, 'Show transcript'],
  'dead-letters': ['dead-letters'],
  'dead-letter': ['dead-letters?source=turn', 'dl-1'],
  'replay-all': ['dead-letters?source=all', 'Replay all…'],
  tail: ['tail'],
  workspaces: ['workspaces'],
  erase: ['workspaces?filter=staging', 'Erase…'],
  tokens: ['tokens'],
  'new-token': ['tokens?', 'New token…'],
});

async function tour(visitor, look, sample) {
  const save = async (page, name) => {
    await sleep(700);
    await hasCount(page.locator('.loading'), 0);
    await page.screenshot({
      path: join(folder, `${name}-${look}.png`),
      fullPage: name === 'timeline',
    });
  };
  await save(await visitor.open('/console/'), 'sign-in');
  const page = await visitor.console();
  await sleep(1000 * seconds);
  for (const [name, [place, button]] of Object.entries(places(sample))) {
    await page.goto(`/console/#/${place}`);
    if (button) await press(page, button);
    await save(page, name);
  }
  const invite = { addresses: ['session:deploy', 'human:oncall'], answer: true };
  await save(await visitor.open((await stack.agent.post('/v1/invites', invite)).url), 'invite');
  await save(await visitor.view(stack.agent, invite), 'view');
}

mkdirSync(folder, { recursive: true });
const stack = await startStack();
const browser = await launch(stack);
const done = new AbortController();
const sample = await populate(stack);
const flowing = traffic(stack.agent, done.signal);
try {
  const tours = Object.entries(LOOKS).map(async ([look, options]) =>
    tour(await Visitor.arrive(browser, stack, options), look, sample),
  );
  await Promise.all(tours);
} finally {
  done.abort();
  await flowing;
  await browser.close();
  await stack.stop();
}
