import { useMutation } from '@tanstack/react-query';
import { ShieldAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { BuildView, Review } from '../../domain/builder/view.ts';
import { Diff } from '../cards/tool-input.tsx';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { ExactText } from '../components/exact-text.tsx';
import { Notice } from '../components/states.tsx';
import { refreshLists } from '../data/agents.ts';
import { post } from '../data/api.ts';
import { builderPath } from './data.ts';

export function ReviewNotice({ build: { name, review } }: { build: BuildView }): ReactNode {
  // Kept as it was when the dialog opened, so that nothing changes under the owner's eyes.
  const [shown, setShown] = useState<Review>();
  return (
    <>
      {review && (
        <Notice tone="amber" icon={ShieldAlert}>
          <p>The session wrote commands, settings or instructions that wait until you have read them.</p>
          <Button look="primary" onClick={() => setShown(review)}>
            Review
          </Button>
        </Notice>
      )}
      {shown && <ReviewDialog name={name} review={shown} onClose={() => setShown(undefined)} />}
    </>
  );
}

function ReviewDialog({ name, review, onClose }: { name: string; review: Review; onClose(): void }): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => post(builderPath(name, 'review'), { digest: review.digest }).then(refreshLists),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Review before it runs" onClose={onClose}>
      <p className="muted">
        A model wrote this. Once you accept it, it can run with your account, in tests too. If anything looks wrong, ask
        the session to change it.
      </p>
      <ul className="review">
        {review.items.map(({ key, about, text, before }) => (
          <li key={key}>
            <h3>
              <ExactText>{key}</ExactText> <span className="detail">{about}</span>
            </h3>
            {before === undefined ? (
              <pre>
                <ExactText>{text}</ExactText>
              </pre>
            ) : (
              <Diff before={before} after={text} />
            )}
          </li>
        ))}
      </ul>
      {error && <Notice tone="red">{error.message}</Notice>}
      <div className="dialog-actions">
        <Button onClick={onClose}>Not now</Button>
        <Button look="primary" busy={isPending} onClick={() => mutate()}>
          Accept
        </Button>
      </div>
    </Dialog>
  );
}
