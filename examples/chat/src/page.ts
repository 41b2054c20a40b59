// The page keeps nothing: all that it shows is read from Restante, so a reload loses nothing.

import { Restante, type Suspension } from 'restante';

import type { Chunk } from './agent.js';

const log = document.querySelector('#log')!;
const problem = document.querySelector('#problem')!;
const form = document.querySelector('form')!;
const input = document.querySelector('input')!;

const ENDINGS: Record<string, string> = {
  cancelled: 'Interrupted',
  dead: 'Something went wrong. Please try again.',
  expired: 'Nobody replied in time.',
};

function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function approvalCard(id: string, { prompt, choices = [], number }: Suspension): HTMLElement {
  const buttons = document.createElement('fieldset');
  for (const choice of choices) {
    buttons.appendChild(make('button', '', choice)).onclick = async () => {
      buttons.disabled = true;
      await client.resume(id, choice, { number }).catch((error) => {
        buttons.disabled = false;
        throw error;
      });
    };
  }
  const title = make('small', '', 'Needs your approval');
  return make('div', 'approval', title, make('strong', '', String(prompt)), buttons);
}

/** Shows a turn, old or new, and follows its output to the end. */
async function show(id: string, message: string): Promise<void> {
  const reply = make('div', 'reply');
  log.append(make('article', '', make('p', 'message', message), reply));
  reply.ariaBusy = 'true';
  let card: HTMLElement | undefined;
  for await (const { type, data } of client.output<Chunk>(id)) {
    card?.remove();
    reply.ariaBusy = String(type === 'chunk' || type === 'reset');
    if (type === 'chunk')
      reply.append(typeof data === 'string' ? data : make('p', 'note', data.note));
    if (type === 'reset') reply.replaceChildren(...[...reply.childNodes].slice(0, data.keep));
    if (type === 'suspended') reply.append((card = approvalCard(id, data)));
    if (type === 'end' && ENDINGS[data.state])
      reply.append(make('p', 'ending', ENDINGS[data.state]!));
  }
}

async function send(message: string): Promise<void> {
  problem.textContent = '';
  try {
    const { id } = await client.submit(conversation, message, { ifBusy: 'interrupt' });
    void show(id, message);
    log.parentElement!.scrollTop = 0; // Its end, as the column is reversed.
  } catch (error) {
    input.value ||= message;
    throw error;
  }
}

onunhandledrejection = ({ reason }) => (problem.textContent = (reason as Error).message);
type Session = { user: string; token: string };
const signIn = async (): Promise<Session> =>
  (await (await fetch('/session', { method: 'POST' })).json()) as Session;
const { user, token } = await signIn();
const unused = [token];
// The function is called again when the token has expired, so a page may stay open for good.
const client = new Restante({
  url: location.origin,
  token: async () => unused.pop() ?? (await signIn()).token,
});
const conversation = `${user}/${new URLSearchParams(location.search).get('chat') ?? 'first'}`;
for await (const turn of client.turns(conversation)) void show(turn.id, String(turn.payload));

form.onsubmit = (event) => {
  event.preventDefault();
  if (input.value.trim()) void send(input.value.trim());
  form.reset();
};
for (const button of document.querySelectorAll<HTMLElement>('#welcome button'))
  button.onclick = ({ detail }) => detail < 2 && send(button.firstElementChild!.textContent);
document.querySelector<HTMLElement>('#new')!.onclick = () =>
  (location.search = `chat=${Date.now()}`);
document.body.inert = false;
input.focus();
