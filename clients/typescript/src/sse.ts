/** A server-sent event. A heartbeat is one with only an id. */
export interface Frame {
  id?: string;
  event?: string;
  data: string;
}

function parseFrame(text: string): Frame {
  const frame: Omit<Frame, 'data'> = {};
  const lines = [];
  for (const line of text.split('\n')) {
    const colon = line.indexOf(':');
    const field = line.slice(0, colon);
    const value = line.slice(colon + (line[colon + 1] === ' ' ? 2 : 1));
    if (field === 'data') lines.push(value);
    else if (field === 'id' || field === 'event') frame[field] = value;
  }
  return { ...frame, data: lines.join('\n') };
}

/** A frame that is cut short is dropped. Restante ends its lines with LF alone. */
export async function* readFrames(pieces: AsyncIterable<string>): AsyncGenerator<Frame> {
  let [rest, last] = ['', ''];
  for await (const piece of pieces) {
    // Only the new piece is searched, or a long frame would be read again for each of its pieces.
    const endsFrame = (last + piece).includes('\n\n');
    last = piece.at(-1) ?? last;
    rest += piece;
    if (!endsFrame) continue;
    const texts = rest.split('\n\n');
    rest = texts.pop() ?? '';
    for (const text of texts) yield parseFrame(text);
  }
}
