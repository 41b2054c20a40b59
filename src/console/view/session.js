import { ask } from '../lib/dialog.js';
import { h, redraw } from '../lib/dom.js';
import { follow } from '../lib/stream.js';
import { themeButton } from '../lib/theme.js';
import { brand, button, connectionBadge, notice, time } from '../lib/widgets.js';
import { Feed } from './feed.js';
import { questionList } from './questions.js';
import { timeline } from './timeline.js';

/** @import {Api} from '../lib/api.js' */
/** @import {Identity} from '../lib/types.js' */
/** @typedef {{api: Api, identity: Identity, signal: AbortSignal}} Viewer */

const delayBanner = () =>
  notice(
    'warn',
    h(
      'p',
      {},
      h('strong', {}, 'Live updates are delayed'),
      '. Nothing is lost, but it may show late.',
    ),
  );

/** @param {Identity} identity */
const introduction = ({ addresses, queues, expiresAt }) =>
  h(
    'div',
    {},
    h('h1', {}, addresses.map((each) => (each === '*' ? 'All addresses' : each)).join(', ')),
    h(
      'p',
      { class: 'muted' },
      queues.length > 0 && `Also new turns on ${queues.join(', ')}. `,
      expiresAt ? ['Your access ends ', time(expiresAt), '.'] : null,
    ),
  );

/** @param {() => void} leave */
const askToLeave = (leave) =>
  ask({
    title: 'Leave this view?',
    body: h('p', {}, 'This browser forgets its access. Coming back takes a new invite.'),
    verb: 'Leave',
    danger: true,
    action: async () => leave(),
  });

/**
 * @param {Viewer} viewer
 * @param {() => void} leave
 */
export function sessionPage(viewer, leave) {
  const { api, identity, signal } = viewer;
  const connection = h('span', { role: 'status', 'aria-label': 'Connection' });
  const delay = h('div', { role: 'status' });
  const failure = h('div', { role: 'status' });
  const entries = timeline(identity);
  const questions = questionList(viewer, (id) => feed.touch(id));

  const draw = () => {
    const open = questions.draw(feed.questions);
    entries.draw(feed);
    redraw(
      failure,
      feed.failure,
      () => feed.failure !== '' && notice('bad', `${feed.failure} Trying again.`),
    );
    document.title = `${open > 0 ? `(${open}) ` : ''}Session View · Restante`;
  };
  const feed = new Feed(viewer, draw);
  draw();
  // The first read waits for the stream to start, so that no change can fall between the two.
  follow(api, {
    signal,
    onStart: () => feed.reload(),
    onGap: () => feed.reload(),
    onEvent: (event) => feed.note(event),
    onConnection: (state) => redraw(connection, state, () => connectionBadge(state)),
    onDelayed: (delayed) => redraw(delay, delayed, () => delayed && delayBanner()),
  });

  const tools = [themeButton(), button('Leave', () => askToLeave(leave), 'plain muted')];
  return h(
    'div',
    { class: 'session' },
    h('header', {}, h('div', { class: 'bar' }, brand(), connection, tools), delay, failure),
    h('main', { tabindex: -1 }, introduction(identity), questions.element, entries.element),
  );
}
