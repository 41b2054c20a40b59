import { Api, explain, hasStatus } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { restoreTheme } from '../lib/theme.js';
import { button, doorway, keepTimesFresh } from '../lib/widgets.js';
import { shell } from './shell.js';
import { signInPage } from './sign-in.js';

/** @import {Identity} from '../lib/types.js' */

const root = /** @type {HTMLElement} */ (document.getElementById('app'));

/** @param {string} [reason] */
function showSignIn(reason) {
  document.title = 'Sign in · Restante';
  fill(root, signInPage(showConsole, reason));
  root.querySelector('input')?.focus();
}

/** @param {Identity} identity */
function showConsole(identity) {
  const api = new Api({ cookie: true });
  const session = new AbortController();
  /** @param {string} [reason] */
  const end = (reason) => {
    if (session.signal.aborted) return;
    session.abort();
    for (const dialog of document.querySelectorAll('dialog')) dialog.close();
    showSignIn(reason);
  };
  const signOut = async () => {
    await api.call('POST', '/v1/logout');
    end();
  };
  api.onUnauthenticated = () => end('You were signed out, or your token was revoked or expired.');
  fill(root, shell({ api, identity, signal: session.signal, signOut }));
}

async function start() {
  try {
    /** @type {Identity} */
    const identity = await new Api({ cookie: true }).get('/v1/whoami');
    if (identity.role === 'eddi-admin') showConsole(identity);
    else showSignIn();
  } catch (error) {
    if (hasStatus(error, 401)) return showSignIn();
    const retry = button('Try again', start, 'primary');
    fill(root, doorway('The console cannot start', h('p', {}, explain(error)), retry));
  }
}

restoreTheme();
keepTimesFresh();
start();
