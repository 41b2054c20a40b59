import { inform } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { SECTIONS } from './pages.js';

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {1 | -1} step */
function moveRow(step) {
  const rows = all('main tbody tr:has(a, button)');
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  const target = rows[current < 0 ? 0 : current + step]?.querySelector('a, button');
  if (target instanceof HTMLElement) target.focus();
}

/** @type {Record<string, {does: string, run: () => void}>} */
const KEYS = {
  '/': { does: 'Filter', run: () => all('main input[type=search]')[0]?.focus() },
  j: { does: 'Next row', run: () => moveRow(1) },
  k: { does: 'Previous row', run: () => moveRow(-1) },
  '?': { does: 'This list', run: showKeys },
};

export function showKeys() {
  const lines = [
    ...SECTIONS.map(({ key, title }) => [`g ${key}`, title]),
    ...Object.entries(KEYS).map(([key, { does }]) => [key, does]),
    ['Esc', 'Close a dialog, or leave a filter'],
  ];
  const terms = lines.flatMap(([keys, does]) => [
    h('dt', {}, ...keys.split(' ').map((key) => h('kbd', {}, key))),
    h('dd', {}, does),
  ]);
  inform('Keyboard shortcuts', h('dl', { class: 'keys' }, terms));
}

/** @param {AbortSignal} signal */
export function listenForKeys(signal) {
  let going = false;
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || all('dialog[open]').length > 0) return;
    if (document.activeElement?.matches('input, textarea, select')) {
      if (event.key !== 'Escape') return;
      // The browser would also empty a search box.
      event.preventDefault();
      return all('main')[0].focus({ preventScroll: true });
    }
    const section = going && SECTIONS.find(({ key }) => key === event.key);
    going = event.key === 'g';
    if (section) all(`nav [data-section="${section.name}"]`)[0].click();
    else if (Object.hasOwn(KEYS, event.key)) KEYS[event.key].run();
    else return;
    event.preventDefault();
  };
  addEventListener('keydown', onKey, { signal });
}
