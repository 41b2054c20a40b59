// A turn's steps: how they are read, and the words for them.

import { path } from './api.js';
import { h } from './dom.js';
import { quantity } from './format.js';
import { parseKeepingPayloads } from './json.js';

/** @import {Api, Query} from './api.js' */
/** @import {Resumed, Step, Turn} from './types.js' */
/** @typedef {{after?: string, steps: Step[], next?: string}} Page */
/** @typedef {[name: string, amount: number][]} Usage */

const PAGE = 500;

/** @type {Partial<Record<Step['kind'], string>>} */
const NAMELESS = { children: 'Wait for children', suspension: 'Suspension' };

/** @param {Step} step */
export const stepName = ({ name, kind }) => name ?? NAMELESS[kind] ?? kind;

/** @param {Step} step */
export const isWait = ({ kind }) => kind !== 'step' && kind !== 'call';

/**
 * @param {Step} step
 * @returns {Resumed | undefined} how a wait ended
 */
export const endingOf = (step) =>
  isWait(step) && step.result ? parseKeepingPayloads(step.result) : undefined;

/**
 * An amount that is called `result`, say, has been kept as its text: see json.js.
 * @param {unknown} usage
 * @returns {Usage}
 */
export const usageOf = (usage) =>
  Object.entries(usage ?? {}).map(([name, amount]) => [name, Number(amount)]);

/** @param {Usage} usage */
export const usageView = (usage) =>
  usage.length > 0 &&
  h(
    'span',
    { class: 'usage' },
    usage.flatMap(([name, amount]) => [
      h('span', {}, `${quantity(amount)} `, h('span', { class: 'user-text muted' }, name)),
      ' ',
    ]),
  );

/** All of a turn's steps without their results, reading again only the pages that can have changed. */
export class StepList {
  #api;
  #route;
  #query;
  /** @type {Page[]} */
  #pages = [];
  #version = '';
  #epoch = '';

  /**
   * @param {Api} api
   * @param {string} id of the turn
   * @param {Query} [query]
   */
  constructor(api, id, query = {}) {
    this.#api = api;
    this.#route = path`/v1/turns/${id}/steps`;
    this.#query = query;
  }

  /**
   * @param {Query} query
   * @returns {Promise<Page>}
   */
  #get(query) {
    return this.#api.get(this.#route, { ...this.#query, payloads: false, ...query });
  }

  /**
   * @param {Turn} turn as it is now
   * @param {string} [epoch] changes when the steps read so far may have gone, as in a replay
   */
  async read({ steps: total, state }, epoch = '') {
    const version = `${total} ${state}`;
    const isOpen = state === 'queued' || state === 'running';
    /**
     * The end of a call is taken back if its child is replayed in time.
     * @param {Page} page
     */
    const holds = ({ steps, next }) =>
      (next || version === this.#version) &&
      steps.every(({ kind, endedAt }) => endedAt && !(kind === 'call' && isOpen));

    const known = epoch === this.#epoch ? this.#pages : [];
    /** @type {Page[]} */
    const pages = [];
    for (let more = Boolean(total); more; more = Boolean(pages.at(-1)?.next)) {
      const after = pages.at(-1)?.next;
      const kept = known.find((page) => page.after === after && holds(page));
      pages.push(kept ?? { ...(await this.#get({ after, limit: PAGE })), after });
    }
    [this.#pages, this.#version, this.#epoch] = [pages, version, epoch];
    return pages.flatMap(({ steps }) => steps);
  }

  /**
   * One step with its result and prompt, and no other's.
   * @param {number} index in what `read` gave
   * @param {Step} step that was there
   */
  async open(index, { name, startedAt }) {
    const start = this.#pages[Math.floor(index / PAGE)]?.after;
    const before = index % PAGE;
    const after = before > 0 ? (await this.#get({ after: start, limit: before })).next : start;
    const [found] = (await this.#get({ after, limit: 1, payloads: true })).steps;
    if (found?.startedAt === startedAt && found.name === name) return found;
    this.#pages = [];
    throw new Error('The turn’s steps have changed since they were listed.');
  }
}
