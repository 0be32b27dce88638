import {
  CircleCheck,
  ClipboardList,
  Clock,
  FileText,
  Flag,
  Info,
  type LucideIcon,
  Signpost,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { type CardState, type CardType, DISMISS, HAND_BACK, type Priority } from '../../domain/cards/card.ts';
import { Pill, type Tone } from '../components/pill.tsx';
import { fullTime, roughly, useNow } from '../components/time.tsx';
import './badges.css';
import { verdictOf } from './wording.ts';

const SOON_MS = 60 * 60 * 1000;

export const TYPES: Record<CardType, { label: string; icon: LucideIcon; tone: Tone }> = {
  approval_needed: { label: 'Approval', icon: Flag, tone: 'amber' },
  decision_required: { label: 'Decision', icon: Signpost, tone: 'accent' },
  manual_task: { label: 'Task', icon: ClipboardList, tone: 'accent' },
  report_ready: { label: 'Report', icon: FileText, tone: 'blue' },
  error_alert: { label: 'Error', icon: TriangleAlert, tone: 'red' },
  milestone_reached: { label: 'Milestone', icon: CircleCheck, tone: 'green' },
  info: { label: 'Info', icon: Info, tone: 'grey' },
};

const PRIORITIES: Record<Priority, { label: string; tone: Tone }> = {
  urgent: { label: 'Urgent', tone: 'red' },
  high: { label: 'High', tone: 'amber' },
  medium: { label: 'Medium', tone: 'grey' },
  low: { label: 'Low', tone: 'grey' },
};

export function TypeIcon({ type }: { type: CardType }): ReactNode {
  const { label, icon: Icon, tone } = TYPES[type];
  return (
    <span className="type-icon" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  );
}

export function PriorityPill({ priority }: { priority: Priority }): ReactNode {
  return <Pill tone={PRIORITIES[priority].tone}>{PRIORITIES[priority].label}</Pill>;
}

/** For a settled card. A call that was approved but went wrong says so, not "Approved". */
export function VerdictPill({ card }: { card: CardState }): ReactNode {
  if (card.sending) return <Pill tone="blue">Sending</Pill>;
  const outcome = card.outcome?.status ?? 'worked';
  if (outcome !== 'worked') {
    return <Pill tone="red">{{ failed: 'Call failed', not_run: 'Not run', unknown: 'Outcome unknown' }[outcome]}</Pill>;
  }
  const verdict = verdictOf(card);
  return <Pill tone={verdictTone(card)}>{verdict.startsWith('Answered') ? 'Answered' : verdict}</Pill>;
}

export function verdictTone({ decision, chosen }: CardState): Tone {
  if (!decision || decision.action === DISMISS) return 'grey';
  if (decision.action === HAND_BACK) return 'amber';
  return chosen?.style === 'danger' ? 'red' : 'green';
}

/** With `onlySoon`, it shows only in a card's last hour. */
export function TimeLeft({ until, onlySoon }: { until: string; onlySoon?: boolean }): ReactNode {
  const left = Date.parse(until) - useNow();
  if (onlySoon && left >= SOON_MS) return null;
  return (
    <Pill icon={Clock} tone={left < SOON_MS ? 'red' : 'grey'}>
      <time dateTime={until} title={`Expires ${fullTime(until)}`}>
        {roughly(left)} left
      </time>
    </Pill>
  );
}
