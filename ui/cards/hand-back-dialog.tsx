import { type ReactNode, useRef } from 'react';
import type { Action } from '../../domain/cards/card.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';

interface HandBackProps {
  action: Action;
  note: string;
  onType(note: string): void;
  onSend(): void;
  onClose(): void;
}

export function HandBackDialog({ action, note, onType, onSend, onClose }: HandBackProps): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const send = (): void => {
    onClose();
    onSend();
  };
  return (
    <Dialog title={action.label} onClose={onClose} initialFocus={field}>
      <textarea
        ref={field}
        aria-label="What should change?"
        placeholder="Tell the agent what should change…"
        rows={4}
        maxLength={20_000}
        value={note}
        onChange={({ target }) => onType(target.value)}
        onKeyDown={(event) => event.key === 'Enter' && (event.metaKey || event.ctrlKey) && send()}
      />
      <div className="dialog-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" onClick={send}>
          Hand back
        </Button>
      </div>
    </Dialog>
  );
}
