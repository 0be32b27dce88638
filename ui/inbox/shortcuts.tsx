import type { ReactNode } from 'react';
import { Dialog } from '../components/dialog.tsx';

const SHORTCUTS: [string, ...string[]][] = [
  ['Next card, previous card', 'J', 'K'],
  ['Into the card, and back', 'Enter', 'Esc'],
  ['Approve, or the card’s main answer', 'A'],
  ['Needs changes', 'C'],
  ['Deny', 'N'],
  ['Dismiss', 'D'],
  ['Edit the call', 'E'],
  ['Undo', 'Z'],
  ['Select', 'X'],
  ['Select all', 'Ctrl or ⌘', 'A'],
  ['Search', '/'],
  ['Switch tabs', '1–5'],
];

export function Shortcuts({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([what, ...keys]) => (
          <div key={what}>
            <dt>{what}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
