import { explain } from './api.js';
import { h } from './dom.js';
import { button, form } from './widgets.js';

/** @import {Content} from './dom.js' */

const TOAST_MS = 6000;

/**
 * Opens a modal dialog, which Escape closes. The focus then returns to where it was.
 * @param {string} title
 * @param {(dialog: HTMLDialogElement) => Content} render
 */
function openDialog(title, render) {
  const dialog = h('dialog', { 'aria-label': title });
  dialog.addEventListener('close', () => dialog.remove());
  const content = render(dialog);
  dialog.append(h('div', {}, h('h2', {}, title), content));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Asks before doing something. The dialog stays open while `action` runs, since nothing can call it
 * back, and afterwards with the reason if it fails. With no field to fill in, the focus starts on
 * Cancel.
 * @param {object} question
 * @param {string} question.title
 * @param {Content} question.body
 * @param {string} question.verb
 * @param {boolean} [question.danger]
 * @param {() => Promise<string | void>} question.action resolves to a line that says what was done
 */
export function ask({ title, body, verb, danger, action }) {
  openDialog(title, (dialog) => {
    const cancel = button('Cancel', () => dialog.close());
    const submit = h('button', { class: danger ? 'primary danger' : 'primary' }, verb);
    dialog.addEventListener('cancel', (event) => cancel.disabled && event.preventDefault());
    const element = form(body, [cancel, submit], async () => {
      cancel.disabled = true;
      try {
        const outcome = await action();
        dialog.close();
        if (outcome) toast(outcome);
      } catch (error) {
        if (dialog.open) throw error;
        // Back closes a dialog all the same, and so does a second Escape.
        inform(`“${verb}” failed`, h('p', {}, title), h('p', { class: 'problem' }, explain(error)));
      } finally {
        cancel.disabled = false;
      }
    });
    cancel.autofocus = !element.querySelector('textarea, select, input:not([type=checkbox])');
    return element;
  });
}

/**
 * Shows a dialog that only informs.
 * @param {string} title
 * @param {...Content} content
 */
export function inform(title, ...content) {
  openDialog(title, (dialog) => [
    ...content.flat(),
    h(
      'div',
      { class: 'actions' },
      button('Close', () => dialog.close()),
    ),
  ]);
}

/** @param {string} text */
export function toast(text) {
  const line = h('p', {}, text);
  document.getElementById('toasts')?.replaceChildren(line);
  setTimeout(() => line.remove(), TOAST_MS);
}

export function clearOverlays() {
  for (const dialog of document.querySelectorAll('dialog')) {
    dialog.close();
    dialog.remove();
  }
  document.getElementById('toasts')?.replaceChildren();
}
