import type { Client } from '@temporalio/client';
import type { Attachment, Card } from '../../domain/cards/card.ts';
import { NotFoundError } from '../../domain/errors.ts';
import { sha256 } from '../digest.ts';
import { readStart } from '../temporal/read-start.ts';
import { unlessStarted } from '../temporal/unless.ts';

// Attachments lie in Temporal, the one place that an Inbox on another host can reach. Each piece is the input of a
// workflow that no worker runs, so its bytes never weigh on a card's own history.
const PIECE_WORKFLOW = 'attachmentPiece';
const PIECE_BYTES = 1024 * 1024;
const KEPT_FOR = '365 days';

export function describeAttachment(name: string, content: Buffer): Attachment {
  return { name, bytes: content.length, sha256: sha256(content) };
}

export async function storeAttachment(client: Client, card: string, index: number, content: Buffer): Promise<void> {
  for (let start = 0; start < content.length; start += PIECE_BYTES) {
    await client.workflow
      .start(PIECE_WORKFLOW, {
        workflowId: pieceId(card, index, start),
        taskQueue: 'attachments',
        workflowExecutionTimeout: KEPT_FOR,
        args: [content.subarray(start, start + PIECE_BYTES)],
      })
      .catch(unlessStarted);
  }
}

export async function readAttachment(
  client: Client,
  card: Card,
  index: number,
): Promise<Attachment & { content: Buffer }> {
  const attachment = card.attachments?.[index];
  if (!attachment) throw new NotFoundError(`Card ${card.id} has no attachment ${index}. They are numbered from 0.`);
  const pieces: Uint8Array[] = [];
  for (let start = 0; start < attachment.bytes; start += PIECE_BYTES) {
    const piece = await readStart<unknown>(client, pieceId(card.id, index, start), PIECE_WORKFLOW);
    if (piece instanceof Uint8Array) pieces.push(piece);
  }
  const content = Buffer.concat(pieces);
  if (sha256(content) === attachment.sha256) return { ...attachment, content };
  if (card.remote) throw new NotFoundError(`${card.agent} has not sent "${attachment.name}" yet. Try again soon.`);
  throw new NotFoundError(`Temporal no longer holds the attachment "${attachment.name}".`);
}

function pieceId(card: string, index: number, start: number): string {
  return `${card}/attachment/${index}/${start / PIECE_BYTES}`;
}
