import './pill.css';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'grey' | 'accent' | 'green' | 'amber' | 'red' | 'blue';

interface PillProps {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Pill({ tone = 'grey', icon: Icon, children }: PillProps): ReactNode {
  return (
    <span className="pill" data-tone={tone}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}
