import './dialog.css';
import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import type { ReactNode, RefObject } from 'react';
import { IconButton } from './button.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  initialFocus?: RefObject<HTMLElement | null>;
  children: ReactNode;
}

/** Open for as long as it is rendered. On a phone it is a sheet. Put its buttons in a `.dialog-actions`. */
export function Dialog({ title, onClose, initialFocus, children }: DialogProps): ReactNode {
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="dialog-backdrop" />
        <Base.Popup className="dialog" initialFocus={initialFocus}>
          <div className="dialog-title">
            <Base.Title>{title}</Base.Title>
            <IconButton icon={X} label="Close" onClick={onClose} />
          </div>
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
