// A Cloudflare Worker, all of whose requests share one client.

import { Restante } from 'restante';

let client;

export default {
  async fetch(request, { URL: url, TOKEN }) {
    // It takes a while, as a call to a vault would, so that several requests want it at once.
    const token = () => new Promise((resolve) => setTimeout(resolve, 50, TOKEN));
    const name = new URL(request.url).pathname.slice(1);
    client ??= new Restante({ url, token: name.startsWith('asked') ? token : TOKEN });
    const [{ id }] = await Promise.all([client.submit(name, name), client.send(`task:${name}`, 0)]);
    const chunks = [];
    for await (const { type, data } of client.output(id)) if (type === 'chunk') chunks.push(data);
    return Response.json([chunks, await client.result(id)]);
  },
};
