import { h } from './dom.js';
import { button, form } from './widgets.js';

/** @import {Content} from './dom.js' */

const TOAST_MS = 6000;

/**
 * Opens a modal dialog, which Escape closes. The focus then returns to where it was.
 * @param {string} title
 * @param {(close: () => void) => Content} render
 */
export function openDialog(title, render) {
  const dialog = h('dialog', { 'aria-label': title });
  dialog.addEventListener('close', () => dialog.remove());
  const content = render(() => dialog.close());
  dialog.append(h('div', {}, h('h2', {}, title), content));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Asks before doing something. The dialog stays open, with the reason, if `action` fails. With no
 * field to fill in, the focus starts on Cancel.
 * @param {object} question
 * @param {string} question.title
 * @param {Content} question.body
 * @param {string} question.verb
 * @param {boolean} [question.danger]
 * @param {() => Promise<string | void>} question.action resolves to a line that says what was done
 */
export function ask({ title, body, verb, danger, action }) {
  openDialog(title, (close) => {
    const submit = h('button', { class: danger ? 'primary danger' : 'primary' }, verb);
    return form(body, [button('Cancel', close), submit], async () => {
      const outcome = await action();
      close();
      if (outcome) toast(outcome);
    });
  });
}

/**
 * Shows a dialog that only informs.
 * @param {string} title
 * @param {...Content} content
 */
export function inform(title, ...content) {
  openDialog(title, (close) => [
    ...content.flat(),
    h('div', { class: 'actions' }, button('Close', close)),
  ]);
}

/** @param {string} text */
export function toast(text) {
  const line = h('p', {}, text);
  document.getElementById('toasts')?.replaceChildren(line);
  setTimeout(() => line.remove(), TOAST_MS);
}
