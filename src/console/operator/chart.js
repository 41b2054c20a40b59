import { fill, h, svg } from '../lib/dom.js';
import { duration, shortNumber } from '../lib/format.js';
import { WINDOW_MS } from './vitals.js';

/** @import {Sample} from './vitals.js' */
/** @typedef {{at: number, value: number}} Point */

/**
 * @typedef {object} Plot
 * @property {string} title
 * @property {boolean} [rate] whether the metrics are counters, to be drawn per second
 * @property {Record<string, string>} series a metric's name for each label
 */

const MINUTE_MS = 60_000;

/** A rate spans up to this many intervals, or light traffic would draw as a row of spikes. */
const SMOOTHING = 3;

/**
 * @param {Sample[]} samples
 * @param {string} metric
 * @param {boolean} rate
 * @returns {Point[]}
 */
function pointsOf(samples, metric, rate) {
  const points = samples.map(({ at, values }) => ({ at, value: values.get(metric) ?? 0 }));
  if (!rate) return points;
  return points.slice(1).map(({ at, value }, i) => {
    const from = points[Math.max(0, i + 1 - SMOOTHING)];
    return { at, value: (1000 * Math.max(0, value - from.value)) / Math.max(1, at - from.at) };
  });
}

/**
 * The least of 1, 2, 5, 10, 20… that is no less than `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/**
 * @param {Point[][]} lines
 * @param {{end: number, span: number, top: number}} scale
 */
function drawing(lines, { end, span, top }) {
  /** @param {Point} point */
  const place = ({ at, value }) =>
    `${(100 - (100 * (end - at)) / span).toFixed(2)},${(100 - (100 * value) / top).toFixed(2)}`;
  return svg(
    'svg',
    { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' },
    svg('path', { class: 'grid', d: 'M0 0H100M0 50H100M0 100H100' }),
    lines
      .map((line, i) =>
        svg('polyline', { class: `series-${i}`, points: line.map(place).join(' ') }),
      )
      .reverse(),
  );
}

/**
 * A small line chart. Its legend gives the latest values as text.
 * @param {Plot} plot
 */
export function chart({ title, rate = false, series }) {
  const element = h('figure', { class: 'panel chart', 'aria-label': title });

  /** @param {Sample[]} samples */
  const draw = (samples) => {
    const lines = Object.values(series).map((metric) => pointsOf(samples, metric, rate));
    const end = samples.at(-1)?.at ?? 0;
    const held = end - (samples[0]?.at ?? 0);
    const span = Math.min(WINDOW_MS, MINUTE_MS * Math.max(1, Math.ceil(held / MINUTE_MS)));
    const top = roundUp(Math.max(...lines.flat().map(({ value }) => value), 1));
    const legend = Object.keys(series).map((label, i) => {
      const latest = lines[i].at(-1);
      const value = h('strong', {}, latest ? shortNumber(latest.value) : '–');
      return h('li', { class: `series-${i}` }, value, ' ', h('span', {}, label));
    });
    fill(
      element,
      h('figcaption', {}, title),
      h('ul', {}, legend),
      h('div', { class: 'axis' }, shortNumber(top)),
      drawing(lines, { end, span, top }),
      h('div', { class: 'axis' }, h('span', {}, `${duration(span)} ago`), h('span', {}, 'now')),
    );
  };
  return { element, draw };
}
