import { Check, CircleSlash, CornerUpLeft, type LucideIcon, PenLine, Send, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { APPROVE, ASK_AGAIN, type CallOutcome, type CardView } from '../../domain/cards/card.ts';
import { Button } from '../components/button.tsx';
import { ExactText } from '../components/exact-text.tsx';
import type { Tone } from '../components/pill.tsx';
import { Notice } from '../components/states.tsx';
import { fullTime, RelativeTime } from '../components/time.tsx';
import { verdictTone } from './badges.tsx';
import type { Draft } from './draft.ts';
import { Fields } from './tool-input.tsx';
import { useAnswer } from './use-answer.ts';
import { verdictOf } from './wording.ts';

const ICONS: Partial<Record<Tone, LucideIcon>> = { green: Check, amber: CornerUpLeft, red: X };
const OUTCOMES: Record<CallOutcome['status'], string> = {
  worked: 'The call worked',
  failed: 'The call failed',
  not_run: 'The call was not made',
  unknown: 'It is not known whether the call took effect',
};

/** Who settled a card, how, and what came of it. */
export function Verdict({ card, draft, discard }: { card: CardView; draft: Draft; discard(): void }): ReactNode {
  const { decision, settledAt = card.createdAt, outcome } = card;
  const tone = verdictTone(card);
  const answers = answersOf(card);
  const unsent = { ...(draft.note && { note: draft.note }), ...draft.values, ...draft.edits };
  return (
    <div className="card-verdict">
      {card.sending && (
        <Notice tone="blue" icon={Send}>
          <strong>Sending to {card.agent}.</strong> This answer counts once the agent has confirmed it.
        </Notice>
      )}
      <Notice tone={card.sending ? 'grey' : tone} icon={ICONS[tone] ?? CircleSlash}>
        <p role="status">
          <strong>
            {verdictOf(card)}
            {decision?.input && ' with edits'}
          </strong>{' '}
          {decision ? `by ${decision.by}` : 'without an answer'}
          <span className="muted">
            {' · '}
            <RelativeTime at={settledAt} />
            {decision && ` · ${decision.via}`}
          </span>
        </p>
        {decision?.note && <blockquote>{decision.note}</blockquote>}
        {decision?.grant && (
          <p>
            Calls like it were allowed until{' '}
            {fullTime(new Date(Date.parse(decision.at) + decision.grant.ms).toISOString())}.
          </p>
        )}
        {card.call && decision?.action === APPROVE && !outcome && !card.sending && !card.remote?.yesOrNo && (
          <p className="muted">Waiting for the call’s result…</p>
        )}
        {card.actions.some(({ id }) => id === ASK_AGAIN) && <AskAgain id={card.id} />}
      </Notice>
      {card.unused && (
        <Notice tone="amber" icon={CircleSlash}>
          <p>
            The answer “{card.unused.action}” that {card.unused.by} gave here was not used.{' '}
            {card.status === 'dismissed' && !decision
              ? 'The agent could not take it.'
              : 'The card was settled before it arrived.'}
          </p>
          {card.unused.note && <Fields value={{ note: card.unused.note }} />}
          {card.unused.input && <Fields value={card.unused.input} />}
        </Notice>
      )}
      {outcome && (
        <Notice
          tone={outcome.status === 'worked' ? 'grey' : 'red'}
          icon={outcome.status === 'worked' ? Check : undefined}
        >
          <strong>{OUTCOMES[outcome.status]}</strong>
          <samp>
            <ExactText>{outcome.detail}</ExactText>
          </samp>
        </Notice>
      )}
      {Object.keys(answers).length > 0 && <Fields value={answers} />}
      {Object.keys(unsent).length > 0 && (
        <Notice tone="amber" icon={PenLine}>
          <p>The card was settled before you sent this:</p>
          <Fields value={unsent} />
          <Button onClick={discard}>Discard</Button>
        </Notice>
      )}
    </div>
  );
}

function AskAgain({ id }: { id: string }): ReactNode {
  const { mutate, data, error, isPending } = useAnswer(id);
  if (data) {
    return (
      <p role="status">
        Asked again. The new card will be in <Link href="/inbox">Pending</Link> once the agent takes it up.
      </p>
    );
  }
  return (
    <>
      {error && <p role="alert">{error.message}</p>}
      <Button look="primary" busy={isPending} onClick={() => mutate(() => ({ action: ASK_AGAIN }))}>
        Ask again
      </Button>
    </>
  );
}

function answersOf({ decision, options, inputs = [] }: CardView): Record<string, unknown> {
  const choice = options?.find(({ id }) => id === decision?.option)?.label;
  const values = Object.entries(decision?.values ?? {}).map(([name, value]) => [
    inputs.find((field) => field.name === name)?.label ?? name,
    typeof value === 'boolean' ? (value ? 'Yes' : 'No') : String(value),
  ]);
  return { ...(choice && { Choice: choice }), ...Object.fromEntries(values) };
}
