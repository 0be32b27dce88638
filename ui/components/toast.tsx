import './toast.css';
import { Toast } from '@base-ui/react/toast';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { messageOf } from '../../domain/errors.ts';
import { IconButton } from './button.tsx';

/** `toasts.add({ title, description, actionProps })` shows one, from anywhere. */
export const toasts = Toast.createToastManager();

export function toastError(error: unknown): void {
  toasts.add({ title: messageOf(error), type: 'error', timeout: 10_000 });
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={toasts} limit={2}>
      <Toast.Viewport className="toasts">
        <ToastList />
      </Toast.Viewport>
    </Toast.Provider>
  );
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root key={toast.id} toast={toast} className="toast" swipeDirection={[]}>
      <div>
        <Toast.Title />
        <Toast.Description className="muted truncate" />
      </div>
      <Toast.Action className="button" />
      <IconButton icon={X} label="Close" onClick={() => toasts.close(toast.id)} />
    </Toast.Root>
  ));
}
