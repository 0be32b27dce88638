import type { ReactNode } from 'react';
import { useAction } from '../data/use-action.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

interface ConfirmDialogProps {
  title: string;
  /** The label of the button that does it. */
  yes: string;
  act(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Asks before something that cannot be undone. */
export function ConfirmDialog({ title, yes, act, onClose, children }: ConfirmDialogProps): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <div className="dialog-actions">
        <Button onClick={onClose}>Keep</Button>
        <Button look="danger" {...useAction(act)}>
          {yes}
        </Button>
      </div>
    </Dialog>
  );
}
