// A turn's output, as its runner writes it.

import { path } from '../../lib/api.js';
import { h, redraw, setText } from '../../lib/dom.js';
import { number } from '../../lib/format.js';
import { readStream } from '../../lib/stream.js';
import { coalesce } from '../../lib/timing.js';
import { button, connectionBadge } from '../../lib/widgets.js';
import { panel } from '../parts.js';

/** @import {Frame} from '../../lib/library.js' */
/** @import {Turn} from '../../lib/types.js' */
/** @import {Context} from '../pages.js' */

const DRAW_MS = 100;

/** Laying out all 8 MiB at each chunk would freeze the page. */
const MOST_CHARACTERS = 100_000;

/**
 * Strings run on as text. Anything else has a line of its own, with its digits untouched.
 * @param {string} json
 * @param {string} [before] the chunk before it, as text
 * @returns {string}
 */
const textOf = (json, before = '\n') =>
  json.startsWith('"') ? JSON.parse(json) : `${before.endsWith('\n') ? '' : '\n'}${json}\n`;

/** One reading of the output, from its first chunk. */
class Reading {
  #text = h('pre', { class: 'user-text output', tabindex: 0, 'aria-label': 'Output so far' });
  #note = h('small', { role: 'status' });
  #connection = h('span', { role: 'status', 'aria-label': 'Connection' });
  element = h(
    'div',
    { class: 'inset' },
    this.#text,
    h('p', { class: 'spread' }, this.#note, this.#connection),
  );
  ended = false;
  #stop = new AbortController();
  /** @type {string[]} */
  #chunks = [];
  #gone = false;
  #refusal = '';

  /**
   * @param {Context} context
   * @param {string} id
   */
  constructor(context, id) {
    const { api, workspace, signal } = context;
    const drawSoon = coalesce(DRAW_MS, () => this.#draw());
    readStream(api, {
      route: path`/v1/turns/${id}/output`,
      query: () => ({ workspace }),
      position: {},
      signal: AbortSignal.any([signal, this.#stop.signal]),
      onFrame: (frame) => {
        this.#take(frame);
        if (frame.event === 'suspended' || frame.event === 'end') context.refresh();
        drawSoon();
      },
      onConnection: (state, refusal = '') => {
        this.#refusal = refusal;
        redraw(this.#connection, state, () => connectionBadge(state));
        drawSoon();
      },
    });
  }

  stop() {
    this.#stop.abort();
  }

  /** @param {Frame} frame */
  #take({ event = '', data }) {
    if (event === 'chunk') this.#chunks.push(textOf(data, this.#chunks.at(-1)));
    if (event === 'reset') this.#chunks.length = JSON.parse(data).keep;
    if (event !== 'end') return;
    this.ended = true;
    this.#gone = Boolean(JSON.parse(data).outputGone);
    if (this.#gone) this.#chunks = [];
    this.stop();
  }

  /** @param {number} length of the whole text */
  #remark(length) {
    if (this.#refusal) return this.#refusal;
    if (this.#gone) return 'The output is no longer kept.';
    if (length === 0) return this.ended ? 'It wrote no output.' : 'Nothing yet.';
    return length > MOST_CHARACTERS ? `The last ${number(MOST_CHARACTERS)} characters.` : '';
  }

  #draw() {
    const box = this.#text;
    const whole = this.#chunks.join('');
    const [before, after] = [box.textContent ?? '', whole.slice(-MOST_CHARACTERS)];
    const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
    // Adding to the text, unlike replacing it, leaves a selection in place.
    if (!after.startsWith(before)) box.replaceChildren(after);
    else if (after !== before) box.append(after.slice(before.length));
    box.hidden = after === '';
    if (atEnd) box.scrollTop = box.scrollHeight;
    setText(this.#note, this.#remark(whole.length));
    this.#connection.hidden = this.ended;
  }
}

/**
 * Like a payload, the output is read only when the operator asks for it.
 * @param {Context} context
 * @param {string} id of the turn
 */
export function outputPanel(context, id) {
  /** @type {Reading | undefined} */
  let reading;
  let hadPayload = true;
  const body = h('div');

  /** @param {boolean} showing */
  const restart = (showing) => {
    reading?.stop();
    reading = showing ? new Reading(context, id) : undefined;
    body.replaceChildren(reading?.element ?? '');
    toggle.ariaExpanded = String(showing);
    toggle.textContent = showing ? 'Hide output' : 'Show output';
  };
  const toggle = button('', () => restart(!reading), 'small');
  restart(false);

  /**
   * A stream that has ended tells of neither a replay nor an erasure.
   * @param {Turn} turn
   */
  const show = ({ state, payload }) => {
    const hasPayload = payload !== undefined;
    const replayed = reading?.ended && ['queued', 'running'].includes(state);
    if (reading && (replayed || hasPayload !== hadPayload)) restart(true);
    hadPayload = hasPayload;
  };
  return { element: panel('Output', body, toggle), show };
}
