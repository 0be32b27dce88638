import { Pencil, Undo2 } from 'lucide-react';
import { type MouseEvent, type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { type Action, APPROVE, type CardView, declines, HAND_BACK, isBlocking } from '../../domain/cards/card.ts';
import { Button } from '../components/button.tsx';
import { Notice } from '../components/states.tsx';
import { AllowFor } from './allow-for.tsx';
import type { DraftProps } from './draft.ts';
import { editedInput } from './edits.ts';
import { FormField, Options, valuesOf } from './form-fields.tsx';
import { HandBackDialog } from './hand-back-dialog.tsx';
import { useAnswer } from './use-answer.ts';
import { DISMISS_ACTION } from './wording.ts';

interface AnswerFormProps extends DraftProps {
  card: CardView;
  discard(): void;
  onAnswered?(card: CardView): void;
}

export function AnswerForm({ card, discard, onAnswered, ...drafting }: AnswerFormProps): ReactNode {
  const { draft, change } = drafting;
  const { inputs, options } = card;
  const call = card.remote?.yesOrNo ? undefined : card.call;
  const form = useRef<HTMLFormElement>(null);
  const [handingBack, setHandingBack] = useState<Action>();
  const answer = useAnswer(card.id, (answered) => {
    discard();
    onAnswered?.(answered.card);
  });

  const send = (action: Action): void =>
    answer.mutate(() => ({
      action: action.id,
      note: draft.note,
      ...(!declines(action) && { option: draft.option, values: inputs && valuesOf(inputs, draft.values) }),
      ...(call && action.id === APPROVE && { input: editedInput(call, draft.edits), ...draft.grant }),
    }));

  const press = (action: Action, { detail: clicks }: MouseEvent): void => {
    // The second click of a double click would land on the next card.
    if (clicks > 1) return;
    if (action.id === HAND_BACK && !draft.note?.trim()) setHandingBack(action);
    else if (declines(action) || form.current?.reportValidity()) send(action);
  };

  const toggleEditor = (): void => {
    flushSync(() => change({ edits: draft.edits ? undefined : {} }));
    form.current?.closest('.card')?.querySelector<HTMLElement>('.card-editor :is(textarea, select)')?.focus();
  };

  return (
    <>
      <form ref={form} className="card-form" onSubmit={(event) => event.preventDefault()}>
        {options && <Options options={options} {...drafting} />}
        {inputs?.map((field) => (
          <FormField key={field.name} field={field} {...drafting} />
        ))}
        {isBlocking(card) && (
          <textarea
            aria-label="Note to the agent"
            placeholder="Add a note to the agent…"
            maxLength={20_000}
            value={draft.note ?? ''}
            onChange={({ target }) => change({ note: target.value })}
          />
        )}
        {call && <AllowFor call={call} {...drafting} />}
      </form>
      <footer className="card-actions">
        {answer.error && <Notice tone="red">{answer.error.message}</Notice>}
        {card.actions.map((action) => (
          <Button key={action.id} look={action.style} busy={answer.isPending} onClick={(event) => press(action, event)}>
            {action.id === APPROVE && draft.edits ? 'Approve with edits' : action.label}
          </Button>
        ))}
        <span className="card-more">
          {call && (
            <Button look="quiet" icon={draft.edits ? Undo2 : Pencil} data-edit={!draft.edits} onClick={toggleEditor}>
              {draft.edits ? 'Discard edits' : 'Edit'}
            </Button>
          )}
          <Button look="quiet" busy={answer.isPending} onClick={(event) => press(DISMISS_ACTION, event)}>
            Dismiss
          </Button>
        </span>
      </footer>
      {handingBack && (
        <HandBackDialog
          action={handingBack}
          note={draft.note ?? ''}
          onType={(note) => change({ note })}
          onClose={() => setHandingBack(undefined)}
          onSend={() => send(handingBack)}
        />
      )}
    </>
  );
}
