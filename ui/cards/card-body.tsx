import { BadgeCheck, Download, EyeOff } from 'lucide-react';
import prettyBytes from 'pretty-bytes';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link } from 'wouter';
import type { CardView } from '../../domain/cards/card.ts';
import { holdsHidden } from '../../domain/cards/hidden.ts';
import { ExactText } from '../components/exact-text.tsx';
import { Loading, Notice } from '../components/states.tsx';
import type { DraftProps } from './draft.ts';
import { InputEditor } from './input-editor.tsx';
import { Fields, ToolInput } from './tool-input.tsx';

// The parser is the larger part of the Inbox's code, and only reports need it.
const Markdown = lazy(async () => ({ default: (await import('../components/markdown.tsx')).Markdown }));

export function CardBody({ card, editing, ...drafting }: DraftProps & { card: CardView; editing: boolean }): ReactNode {
  const { call, cutOff, tool = '', reportContent, evaluation, metadata = {} } = card;
  const edited = card.decision?.input;
  return (
    <>
      {card.description && !call && (
        <p className="card-text">
          <ExactText>{card.description}</ExactText>
        </p>
      )}
      {card.remote?.refusal && card.status === 'pending' && (
        <Notice tone="amber">The agent could not use your last answer, so it asks again. {card.remote.refusal}</Notice>
      )}
      {holdsHidden(call?.input) && (
        <Notice tone="red" icon={EyeOff}>
          This call has hidden characters, which can make it read as something else. Each is shown as its code.
        </Notice>
      )}
      {call && editing && <InputEditor call={call} {...drafting} />}
      {call && !editing && <ToolInput tool={tool} input={edited ?? call.input} />}
      {call && edited && (
        <details>
          <summary>Before the edit</summary>
          <ToolInput tool={tool} input={call.input} />
        </details>
      )}
      {cutOff && <ToolInput tool={cutOff.tool} input={cutOff.input} />}
      {reportContent && (
        <Suspense fallback={<Loading />}>
          <Markdown>{reportContent}</Markdown>
        </Suspense>
      )}
      {evaluation && (
        <Notice tone="green" icon={BadgeCheck}>
          <strong>Passed by the evaluator.</strong> {evaluation.reasons}
        </Notice>
      )}
      <Attachments card={card} />
      {Object.keys(metadata).length > 0 && (
        <details>
          <summary>Details</summary>
          <Fields value={metadata} />
        </details>
      )}
      <Origin card={card} />
    </>
  );
}

function Attachments({ card: { id, attachments } }: { card: CardView }): ReactNode {
  if (!attachments) return null;
  const files = attachments.map((file, index) => ({ ...file, href: `/api/cards/${id}/attachments/${index}` }));
  return (
    <div className="card-files">
      {files.map(({ name, bytes, href }) => (
        <a key={href} className="button" href={href} download>
          <Download />
          <span>
            <ExactText>{name}</ExactText>
          </span>
          <small>{prettyBytes(bytes)}</small>
        </a>
      ))}
    </div>
  );
}

function Origin({ card: { revises, call } }: { card: CardView }): ReactNode {
  if (!revises && !call?.rules.length) return null;
  return (
    <p className="card-origin">
      {!!call?.rules.length && (
        <span>
          Needs approval under <code>{call.rules.join(', ')}</code>
        </span>
      )}
      {revises && <Link href={`/inbox/${revises}`}>Replaces an earlier card</Link>}
    </p>
  );
}
