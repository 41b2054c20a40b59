import { onTick } from '../lib/clock.js';
import { ask } from '../lib/dialog.js';
import { h, redraw } from '../lib/dom.js';
import { follow } from '../lib/follow.js';
import { themeButton } from '../lib/theme.js';
import { brand, button, connectionBadge, notice, time } from '../lib/widgets.js';
import { Feed } from './feed.js';
import { questionList } from './questions.js';
import { standing } from './standing.js';
import { timeline } from './timeline.js';

/** @import {Api} from '../lib/api.js' */
/** @import {Identity} from '../lib/types.js' */
/** @import {Drafts} from './drafts.js' */

/**
 * @typedef {object} Viewer
 * @property {Api} api
 * @property {Identity} identity
 * @property {Drafts} drafts
 * @property {boolean} saved whether the browser has stored its pass
 * @property {AbortSignal} signal aborts when its access ends
 */

/** How long the first read waits for a stream that neither starts nor fails. */
const STREAM_PATIENCE_MS = 5000;

const UNSAVED =
  'This browser does not let the page store anything. Keep the page open: reloading it ends your access.';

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
    body: h(
      'p',
      {},
      'Every tab of this browser loses its access, and any unsent text. Coming back takes a new invite.',
    ),
    verb: 'Leave',
    danger: true,
    action: async () => leave(),
  });

/**
 * Feeds `feed` from the event stream or, while that is refused, by reading everything at each try.
 * @param {Viewer} viewer
 * @param {Feed} feed
 */
function liveStatus({ api, signal }, feed) {
  const connection = h('span', { role: 'status', 'aria-label': 'Connection' });
  const delay = h('div', { role: 'status' });
  const refused = h('div', { role: 'status' });
  // The first read waits for the stream to start, so that no change can fall between the two.
  const impatience = setTimeout(() => feed.reload(), STREAM_PATIENCE_MS);
  follow(api, {
    signal,
    onStart() {
      clearTimeout(impatience);
      feed.reload();
    },
    onGap: () => feed.reload(),
    onEvent: (event) => feed.note(event),
    onConnection(state, refusal) {
      redraw(connection, state, () => connectionBadge(state));
      const text = `Live updates are refused, so this page is a few seconds behind. ${refusal}`;
      redraw(refused, [refusal], () => refusal && notice('warn', text));
      if (refusal) feed.reload();
    },
    onDelayed: (delayed) => redraw(delay, delayed, () => delayed && delayBanner()),
  });
  return { connection, banners: [delay, refused] };
}

/**
 * Calls `draw` when time alone has changed how an item stands.
 * @param {Feed} feed
 * @param {AbortSignal} signal
 * @param {() => void} draw
 */
function watchDeadlines(feed, signal, draw) {
  let drawn = '';
  onTick(signal, () => {
    const standings = [...feed.items, ...feed.questions.values()].map(standing).join();
    if (standings !== drawn) draw();
    drawn = standings;
  });
}

/**
 * @param {Viewer} viewer
 * @param {() => void} leave
 */
export function sessionPage(viewer, leave) {
  const { identity, saved, signal } = viewer;
  const failure = h('div', { role: 'status' });
  const draw = () => {
    const open = questions.draw();
    entries.draw(feed);
    redraw(
      failure,
      feed.failure,
      () => feed.failure !== '' && notice('bad', `${feed.failure} Trying again.`),
    );
    document.title = `${open > 0 ? `(${open}) ` : ''}Session View · Restante`;
  };
  const feed = new Feed(viewer, draw);
  const entries = timeline(viewer);
  const questions = questionList(viewer, feed);
  const { connection, banners } = liveStatus(viewer, feed);
  watchDeadlines(feed, signal, draw);
  document.addEventListener('visibilitychange', draw, { signal });
  draw();

  const tools = [themeButton(), button('Leave', () => askToLeave(leave), 'plain muted')];
  const opening = [introduction(identity), !saved && notice('warn', UNSAVED)];
  return h(
    'div',
    { class: 'session' },
    h('header', {}, h('div', { class: 'bar' }, brand(), connection, tools), banners, failure),
    h('main', { tabindex: -1 }, opening, questions.element, entries.element),
  );
}
