import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDotDashed,
  CircleX,
  Flag,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import prettyMs from 'pretty-ms';
import type { ReactNode } from 'react';
import type { RunStatus } from '../../domain/run/summary.ts';
import { dollars } from '../../domain/text.ts';
import { Pill, type Tone } from '../components/pill.tsx';
import './runs.css';

export const RUN_LOOKS: Record<RunStatus, { label: string; icon: LucideIcon; tone: Tone }> = {
  queued: { label: 'Queued', icon: CircleDashed, tone: 'grey' },
  running: { label: 'Running', icon: LoaderCircle, tone: 'blue' },
  waiting: { label: 'Waiting for you', icon: Flag, tone: 'amber' },
  done: { label: 'Done', icon: CircleCheck, tone: 'green' },
  partial: { label: 'Partly done', icon: CircleDotDashed, tone: 'amber' },
  failed: { label: 'Failed', icon: CircleX, tone: 'red' },
  cancelled: { label: 'Cancelled', icon: Ban, tone: 'grey' },
};

export function RunIcon({ status }: { status: RunStatus }): ReactNode {
  const { label, icon: Icon, tone } = RUN_LOOKS[status];
  return (
    <span className="run-icon" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon className={status === 'running' ? 'spinner' : undefined} />
    </span>
  );
}

export function RunPill({ status }: { status: RunStatus }): ReactNode {
  const { label, ...look } = RUN_LOOKS[status];
  return <Pill {...look}>{label}</Pill>;
}

export function costText(costUsd: number | null): string {
  return costUsd === null ? 'Cost unknown' : dollars(costUsd);
}

export function durationText(ms: number): string {
  return prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}
