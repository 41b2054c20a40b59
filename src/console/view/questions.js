import { hasStatus, path } from '../lib/api.js';
import { toast } from '../lib/dialog.js';
import { h, redrawList, setText } from '../lib/dom.js';
import { payloadView } from '../lib/payload.js';
import { form, time } from '../lib/widgets.js';
import { isOwn } from './scope.js';
import { parties } from './timeline.js';

/** @import {Message} from '../lib/types.js' */
/** @import {Viewer} from './session.js' */

/**
 * @param {string} typed
 * @param {boolean} asJson
 * @returns {string} JSON text, with any digits as they were typed
 */
function payloadOf(typed, asJson) {
  const text = typed.trim();
  if (!text) throw new Error('Write an answer first.');
  if (!asJson) return JSON.stringify(text);
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Error('That is not JSON. Mend it, or send it as plain text.', { cause: error });
  }
  return text;
}

/**
 * @param {Viewer} viewer
 * @param {Message} question
 * @param {() => void} onClosed
 */
function answerForm({ api }, { id, to }, onClosed) {
  const box = h('textarea', { 'aria-label': 'Your answer', placeholder: 'Your answer', rows: 2 });
  const asJson = h('input', { type: 'checkbox' });
  const send = async () => {
    const payload = payloadOf(box.value, asJson.checked);
    const body = `{"from":${JSON.stringify(to)},"payload":${payload}}`;
    try {
      await api.call('POST', path`/v1/messages/${id}/answer`, { body });
      toast('Your answer was sent.');
    } catch (error) {
      if (!hasStatus(error, 409, 410)) throw error;
      toast('Your answer was not sent: the question had already been answered or closed.');
    }
    box.closest('main')?.focus({ preventScroll: true });
    onClosed();
  };
  const footer = [
    h('label', { class: 'check' }, asJson, 'Send as JSON'),
    h('small', { class: 'with-keyboard' }, 'Ctrl+Enter'),
    h('button', { class: 'primary' }, 'Send answer'),
  ];
  const element = form(box, footer, send);
  box.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) element.requestSubmit();
  });
  return element;
}

/**
 * @param {Viewer} viewer
 * @param {Message} question
 * @param {() => void} onClosed
 */
function card(viewer, question, onClosed) {
  const { identity } = viewer;
  const { id, to, createdAt, payload } = question;
  const forViewer = isOwn(identity, to);
  const waiting = forViewer ? 'Your invite does not allow answering.' : `Waiting for ${to}.`;
  return h(
    'li',
    { 'data-id': id },
    h('header', {}, parties(identity, question), h('small', { class: 'status' }, time(createdAt))),
    payloadView(payload),
    forViewer && identity.answer ? answerForm(viewer, question, onClosed) : h('small', {}, waiting),
  );
}

/**
 * A question to a team is listed with its copies. One of them is shown, the viewer's if it has one.
 * @param {Viewer} viewer
 * @param {Message[]} questions
 */
function onePerGate({ identity }, questions) {
  /** @type {Map<string, Message>} */
  const chosen = new Map();
  for (const question of questions) {
    const gate = question.originalId ?? question.id;
    const rival = chosen.get(gate);
    if (!rival || (!isOwn(identity, rival.to) && isOwn(identity, question.to)))
      chosen.set(gate, question);
  }
  return [...chosen.values()];
}

/**
 * @param {Viewer} viewer
 * @param {(id: string) => void} onClosed
 */
export function questionList(viewer, onClosed) {
  const tally = h('span', { class: 'tally' });
  const list = h('ol', { class: 'entries questions' });
  const title = h('h2', { 'aria-live': 'polite', 'aria-atomic': 'true' }, 'Open questions ', tally);
  const element = h('section', { 'aria-label': 'Open questions', hidden: true }, title, list);

  /**
   * @param {Message[]} questions
   * @returns {number} how many are shown
   */
  const draw = (questions) => {
    const shown = onePerGate(viewer, questions);
    element.hidden = shown.length === 0;
    setText(tally, String(shown.length));
    // A card is drawn once, so a half-written answer outlives every update.
    redrawList(list, shown, {
      key: ({ id }) => id,
      version: ({ id }) => id,
      render: (question) => card(viewer, question, () => onClosed(question.id)),
    });
    return shown.length;
  };
  return { element, draw };
}
