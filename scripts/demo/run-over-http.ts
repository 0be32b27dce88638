import { EventSourceParserStream } from 'eventsource-parser/stream';
import { describeEvent } from '../../domain/run/describe.ts';
import type { Run, RunEvent } from '../../domain/run/events.ts';

const LINE_WIDTH = 90;

/** Starts a run as any caller of the API would, and follows it to its end. Undefined if it waits for the owner. */
export async function runOverHttp(
  { url, token, input }: { url: string; token: string; input: string },
  onProgress: (line: string) => void,
): Promise<Run | undefined> {
  const request = async (path: string, init?: RequestInit): Promise<Response> => {
    const response = await fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response;
  };

  const accepted = await request('/api/runs?wait=false', { method: 'POST', body: JSON.stringify({ input }) });
  const { body } = await request(`${accepted.headers.get('location')}/events`);
  const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of messages ?? []) {
    const event: RunEvent = JSON.parse(data);
    const line = describeEvent(event, LINE_WIDTH);
    if (line) onProgress(line);
    if (event.type === 'end') return event;
    if (event.type === 'waiting') return undefined;
  }
  throw new Error("The run's events stopped before its end.");
}
