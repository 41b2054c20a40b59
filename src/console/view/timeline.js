import { h, redraw, redrawList } from '../lib/dom.js';
import { payloadView } from '../lib/payload.js';
import { usageOf, usageView } from '../lib/steps.js';
import { button, empty, stateBadge, time } from '../lib/widgets.js';
import { isOwn } from './scope.js';
import { isOpenQuestion, standing } from './standing.js';
import { showSteps } from './steps.js';

/** @import {Content} from '../lib/dom.js' */
/** @import {Identity, Message, Turn} from '../lib/types.js' */
/** @import {Feed} from './feed.js' */
/** @import {Viewer} from './session.js' */

const TOO_WIDE = 'This invite covers too many addresses to list their earlier mail.';

/**
 * @param {Identity} identity
 * @param {Message} message
 */
export function parties(identity, { from, to, team }) {
  /** @param {string} address */
  const party = (address) =>
    h('span', { class: isOwn(identity, address) ? 'name own' : 'name' }, address);
  const sender = from ? party(from) : h('span', { class: 'muted' }, 'No sender');
  const arrow = h('span', { class: 'faint', role: 'img', 'aria-label': 'to' }, ' → ');
  const via = team && h('span', { class: 'muted' }, ` via ${team}`);
  return h('span', { class: 'parties' }, sender, arrow, party(to), via);
}

/** @param {Message} message */
function kindTag(message) {
  const { kind, inReplyTo } = message;
  if (kind === 'message' && !inReplyTo) return null;
  const text = kind + (inReplyTo ? ` to ${inReplyTo}` : '');
  return h(
    'span',
    { class: 'tag' },
    isOpenQuestion(message) && standing(message) !== 'delayed' ? 'open question' : text,
  );
}

/**
 * @param {Content} title
 * @param {Content} body
 * @param {string} tone
 */
const sequel = (title, body, tone) =>
  h('div', { class: `sequel ${tone}` }, h('small', {}, title), body);

/** @param {Message | Turn} item */
function outcomes(item) {
  const { result, error, state } = item;
  const { answer, reached } = 'to' in item ? item : {};
  const prompt = 'suspension' in item ? item.suspension?.prompt : undefined;
  const answerer = answer?.from ? `Answered by ${answer.from} ` : 'Answered ';
  const failure = error && h('p', { class: 'user-text error-text', tabindex: 0 }, error);
  return [
    reached && h('small', {}, `Reached ${reached.join(', ') || 'nobody'}`),
    prompt && sequel('Waiting for', payloadView(prompt), 'warn'),
    answer && sequel([answerer, time(answer.answeredAt)], payloadView(answer.payload), 'good'),
    result !== undefined && sequel('Result', payloadView(result), 'good'),
    failure && sequel('Last error', failure, state === 'dead' ? 'bad' : 'warn'),
  ];
}

/**
 * A step is no event, so the entry cannot know of the latest: any turn that runs may have some.
 * @param {Viewer} viewer
 * @param {Turn} turn
 */
const progress = ({ api }, { id, state, steps, totalUsage }) =>
  (Boolean(steps) || state === 'running') &&
  h(
    'p',
    {},
    button('Show steps', () => showSteps(api, id), 'plain'),
    ' ',
    usageView(usageOf(totalUsage)),
  );

/**
 * @param {Viewer} viewer
 * @param {Message | Turn} item
 */
function entry(viewer, item) {
  const { id, attempt, createdAt, dueAt, payload } = item;
  const state = standing(item);
  const what =
    'to' in item
      ? [parties(viewer.identity, item), kindTag(item)]
      : [h('span', { class: 'name' }, item.conversationId), h('span', { class: 'tag' }, 'turn')];
  const status = h(
    'span',
    { class: 'status' },
    attempt > 1 && h('small', {}, `attempt ${attempt}`),
    stateBadge(state),
    h('small', {}, state === 'delayed' ? ['due ', time(dueAt)] : time(createdAt)),
    h('small', { class: 'name' }, id),
  );
  return h(
    'li',
    { 'data-id': id },
    h('header', {}, what, status),
    payloadView(payload),
    outcomes(item),
    'queue' in item && progress(viewer, item),
  );
}

/**
 * A payload never changes, except by being erased, so it need not be compared.
 * @param {Message | Turn} item
 */
const versionOf = (item) =>
  JSON.stringify([standing(item), { ...item, payload: item.payload?.length }]);

/** @param {Viewer} viewer */
export function timeline(viewer) {
  const list = h('ol', { class: 'entries' });
  const foot = h('div', { class: 'foot' });
  const element = h('section', { 'aria-label': 'Timeline' }, h('h2', {}, 'Timeline'), list, foot);

  /** @param {Feed} feed */
  const draw = (feed) => {
    const { items, loaded, hasEarlier, tooWide } = feed;
    redrawList(list, items, {
      key: ({ id }) => id,
      version: versionOf,
      render: (item) => entry(viewer, item),
    });
    redraw(foot, [loaded, hasEarlier, tooWide, items.length === 0], () => {
      if (!loaded) return h('p', { class: 'loading' }, 'Loading…');
      if (tooWide) return empty('Only new activity is shown', TOO_WIDE);
      if (items.length === 0) return empty('Nothing yet', 'Messages appear here as they are sent.');
      return hasEarlier && button('Show earlier', () => feed.showEarlier());
    });
  };
  return { element, draw };
}
