// What the Session View shows, kept equal to the store. An event only says which item to read
// again, and reads go one batch at a time, so an older state never replaces a newer one.

import { explain, hasStatus, path } from '../lib/api.js';
import { pauseSeconds } from '../lib/library.js';
import { pause } from '../lib/timing.js';
import { isOwn } from './scope.js';

/** @import {AuditEvent, Message, Turn} from '../lib/types.js' */
/** @import {Viewer} from './session.js' */

/** Items in the timeline at first, and how many each "Show earlier" adds. */
const STEP = 100;
const MOST_QUESTIONS = 100;
const SETTLE_MS = 50;

const { compare } = new Intl.Collator('en', { numeric: true });

/** @param {string} id */
const routeOf = (id) => (id.startsWith('turn-') ? path`/v1/turns/${id}` : path`/v1/messages/${id}`);

/**
 * @param {Message | Turn} a
 * @param {Message | Turn} b
 */
const newestFirst = (a, b) => b.createdAt - a.createdAt || compare(b.id, a.id);

export class Feed {
  /** @type {(Message | Turn)[]} newest first */
  items = [];
  /** @type {Map<string, Message>} the open ones, and those that have closed until they are deleted */
  questions = new Map();
  hasEarlier = false;
  /** The viewer has more addresses in use than the API will list together. */
  tooWide = false;
  loaded = false;
  /** Why the last read failed, or empty. */
  failure = '';

  #api;
  #identity;
  #signal;
  #onChange;
  /** Questions to read once even if they have closed, since the viewer has text for them. */
  #drafted;
  #most = STEP;
  /** @type {Set<string>} */
  #stale = new Set();
  #allStale = false;
  #busy = false;

  /**
   * @param {Viewer} viewer
   * @param {() => void} onChange
   */
  constructor({ api, identity, signal, drafts }, onChange) {
    this.#drafted = drafts.ids;
    this.#identity = identity;
    this.#api = api;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  reload() {
    this.#allStale = true;
    this.#catchUp();
  }

  showEarlier() {
    this.#most += STEP;
    this.reload();
  }

  /** @param {string} id */
  touch(id) {
    this.#stale.add(id);
    this.#catchUp();
  }

  /** @param {AuditEvent} event */
  note({ type, id }) {
    if (id && /^(message|turn)\./.test(type)) this.touch(id);
  }

  async #catchUp() {
    if (this.#busy) return;
    this.#busy = true;
    let failures = 0;
    while (this.#allStale || this.#stale.size > 0) {
      await pause(failures > 0 ? pauseSeconds(failures) : SETTLE_MS / 1000, this.#signal);
      if (this.#signal.aborted) return;
      this.failure = await this.#readStale().then(() => '', explain);
      failures = this.failure ? failures + 1 : 0;
      if (!this.#signal.aborted) this.#onChange();
    }
    this.#busy = false;
  }

  async #readStale() {
    const ids = [...this.#stale];
    const all = this.#allStale || ids.length > STEP;
    this.#stale.clear();
    this.#allStale = false;
    try {
      await (all ? this.#readAll(ids) : this.#readSome(ids));
    } catch (error) {
      for (const id of ids) this.#stale.add(id);
      this.#allStale ||= all;
      throw error;
    }
  }

  /** @param {string[]} changed */
  async #readAll(changed) {
    const [listed] = await Promise.all([this.#readList(), this.#readQuestions()]);
    // What the API cannot list, turns above all, is known only because events have named it.
    const named = new Set([...changed.reverse(), ...this.items.map(({ id }) => id)]);
    const unlisted = [...named].filter((id) => !listed || id.startsWith('turn-'));
    const others = await this.#readEach(unlisted.slice(0, STEP));
    this.tooWide = !listed;
    this.hasEarlier = listed?.more ?? false;
    this.#keep([...(listed?.items ?? []), ...others]);
    this.loaded = true;
  }

  /** @returns {Promise<{items: Message[], more: boolean} | undefined>} */
  async #readList() {
    try {
      return await this.#api.list('/v1/messages', 'messages', { order: 'newest' }, this.#most);
    } catch (error) {
      if (hasStatus(error, 400)) return undefined;
      throw error;
    }
  }

  /** @param {string[]} ids */
  async #readSome(ids) {
    const fresh = await this.#readEach(ids);
    const wasQuestion = ids.some((id) => this.questions.has(id));
    if (wasQuestion || fresh.some((item) => 'gate' in item)) await this.#readQuestions();
    this.#keep([...fresh, ...this.items.filter(({ id }) => !ids.includes(id))]);
  }

  /**
   * @param {string[]} ids
   * @returns {Promise<(Message | Turn)[]>} without those that have been purged
   */
  async #readEach(ids) {
    const read = (/** @type {string} */ id) =>
      this.#api.get(routeOf(id)).catch((error) => {
        if (!hasStatus(error, 403, 404)) throw error;
      });
    return (await Promise.all(ids.map(read))).filter(Boolean);
  }

  async #readQuestions() {
    const { items } = await this.#api.list('/v1/questions', 'messages', {}, MOST_QUESTIONS);
    const listed = new Set(items.map(({ id }) => id));
    const open = [...this.questions.values()].filter(({ gate }) => gate === 'open');
    const closed = open.filter(({ id }) => !listed.has(id));
    const unlisted = [
      ...closed.map(({ id }) => id),
      ...this.#drafted.filter((id) => !listed.has(id)),
    ];
    const ended = /** @type {Message[]} */ (await this.#readEach(unlisted));
    this.#drafted = [];
    // This stands for one that has been purged, and so could not be read.
    for (const question of closed) this.questions.set(question.id, { ...question, gate: 'closed' });
    for (const question of [...ended, ...items]) this.questions.set(question.id, question);
  }

  /** @param {(Message | Turn)[]} items */
  #keep(items) {
    // As in the API's list, a message to a team stands for the copies that others got.
    const wanted = items.filter(
      (item) => !('to' in item && item.originalId) || isOwn(this.#identity, item.to),
    );
    this.hasEarlier ||= wanted.length > this.#most;
    this.items = wanted.sort(newestFirst).slice(0, this.#most);
  }
}
