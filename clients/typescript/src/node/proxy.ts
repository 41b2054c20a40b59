// HTTPS_PROXY and NO_PROXY, as curl reads them. Node.js has no agent for a proxy before version 24.

import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import type { Duplex } from 'node:stream';
import { urlToHttpOptions } from 'node:url';

import { ConnectionError } from '../errors.js';

/** A proxy serves only so many connections, and others need it too. */
const MOST_IDLE = 16;

const variable = (name: string): string =>
  process.env[name.toLowerCase()]?.trim() || process.env[name]?.trim() || '';

function isInNetwork(address: string, network: string): boolean {
  const [, first = '', bits] = /^(.*)\/(\d+)$/.exec(network) ?? [];
  const version = isIP(first);
  if (!version || version !== isIP(address) || Number(bits) > (version === 4 ? 32 : 128))
    return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(first, Number(bits), family);
  return list.check(address, family);
}

function isExempt({ hostname, port }: URL): boolean {
  const bare = (name: string): string => name.replace(/[[\]]/g, '');
  const host = bare(hostname);
  const names = [host, `${host}:${port || 443}`];
  const entries = bare(variable('NO_PROXY').toLowerCase()).split(/[\s,]+/);
  return entries.some((entry) => {
    const domain = entry.replace(/^\*?\./, '');
    const isCovered = (name: string): boolean =>
      name === domain || (!isIP(host) && name.endsWith(`.${domain}`));
    return entry === '*' || names.some(isCovered) || isInNetwork(host, entry);
  });
}

/** The variable may hold a password, so no error quotes it. */
export function proxyFor(server: URL): URL | undefined {
  const text = variable('HTTPS_PROXY');
  if (!text || server.protocol !== 'https:' || isExempt(server)) return undefined;
  const whole = text.includes('://') ? text : `http://${text}`;
  if (/^https?:/i.test(whole) && URL.canParse(whole)) return new URL(whole);
  throw new TypeError(
    `HTTPS_PROXY must be an http:// or https:// URL; for any other proxy give \`fetch\`, or add ${server.hostname} to NO_PROXY`,
  );
}

/** A request that is destroyed before it has a socket does not end its CONNECT, so it is given it. */
export interface Tunnelled extends https.RequestOptions {
  tunnel: { request?: http.ClientRequest };
}

export class TunnelAgent extends https.Agent {
  readonly #proxy: URL;

  constructor(proxy: URL, options: https.AgentOptions) {
    super({ ...options, maxFreeSockets: MOST_IDLE });
    this.#proxy = proxy;
  }

  override createConnection(
    options: Tunnelled,
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    const { origin, protocol, username, password } = this.#proxy;
    const fail = (error: Error): void => done(error, undefined as never);
    const target = `${options.host!.includes(':') ? `[${options.host}]` : options.host}:${options.port}`;
    const headers: Record<string, string> = { Host: target };
    const secret = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
    if (username) headers['Proxy-Authorization'] = `Basic ${secret}`;
    const { hostname, port } = urlToHttpOptions(new URL(origin));
    // An https:// proxy's certificate must be for its own name, and not for the one in Host.
    const servername = isIP(hostname!) ? '' : hostname!;
    const to = {
      hostname,
      port,
      servername,
      method: 'CONNECT',
      path: target,
      headers,
      agent: false,
    };
    const request = (protocol === 'https:' ? https : http).request(to);
    const proxy = `the proxy ${origin}, which HTTPS_PROXY names`;

    request.on('error', (error) => fail(new ConnectionError(proxy, error)));
    request.on('connect', ({ statusCode = 0 }, socket) => {
      options.tunnel.request = undefined;
      if (statusCode === 200)
        return done(null, super.createConnection({ ...options, socket } as https.RequestOptions)!);
      socket.destroy();
      fail(new ConnectionError(target, `${proxy}, answered ${statusCode}`, statusCode < 500));
    });
    options.tunnel.request = request.end();
  }
}
