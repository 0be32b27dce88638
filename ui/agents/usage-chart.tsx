import './usage-chart.css';
import { type ReactNode, useState } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Presence } from '../../domain/agent/presence.ts';
import { dollars, plural } from '../../domain/text.ts';
import { Section } from '../components/layout.tsx';
import { spendOf, totalOf } from './usage.ts';

const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };
const BAR = { stackId: 'day', isAnimationActive: false, maxBarSize: 16 };
const MEASURES = ['Runs', 'Cost'] as const;

type Days = Presence['days'];

export default function UsageChart({ days }: { days: Days }): ReactNode {
  const [measure, setMeasure] = useState<(typeof MEASURES)[number]>('Runs');
  const data = days.map((day) => ({ ...day, others: Math.max(0, day.runs - day.failures) }));
  const choice = (
    <div className="segments">
      {MEASURES.map((name) => (
        <button key={name} type="button" aria-pressed={name === measure} onClick={() => setMeasure(name)}>
          {name}
        </button>
      ))}
    </div>
  );
  if (totalOf(days).runs === 0) {
    return (
      <Section title="Last 30 days">
        <p className="nothing">No runs in this time. Runs, failures and cost will show here by day.</p>
      </Section>
    );
  }
  return (
    <Section title="Last 30 days" aside={choice}>
      <figure className="chart">
        <BarChart
          responsive
          width="100%"
          height={150}
          data={data}
          aria-label={`${measure} by day`}
          margin={{ top: 8, right: 4 }}
        >
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis dataKey="day" tickFormatter={dayName} minTickGap={40} {...AXIS} />
          <YAxis
            width="auto"
            tickCount={3}
            allowDecimals={measure === 'Cost'}
            tickFormatter={measure === 'Cost' ? dollars : undefined}
            {...AXIS}
          />
          <Tooltip
            cursor={{ fill: 'var(--pressed)' }}
            isAnimationActive={false}
            filterNull={false}
            content={({ label }) => <DayTip days={days.filter(({ day }) => day === label)} />}
          />
          {measure === 'Cost' && <Bar dataKey="costUsd" fill="var(--accent)" {...BAR} />}
          {measure === 'Runs' && <Bar dataKey="others" fill="var(--accent)" {...BAR} />}
          {measure === 'Runs' && <Bar dataKey="failures" fill="var(--red-fill)" {...BAR} />}
        </BarChart>
        <figcaption className="detail">{summaryOf(days)}</figcaption>
      </figure>
    </Section>
  );
}

function DayTip({ days }: { days: Days }): ReactNode {
  return (
    days[0] && (
      <div className="chart-tip" role="status">
        <strong>{dayName(days[0].day)}</strong>
        <p className="detail">{summaryOf(days)}</p>
      </div>
    )
  );
}

function summaryOf(days: Days): ReactNode {
  const { runs, failures } = totalOf(days);
  return (
    <>
      <span data-key="runs">{plural(runs, 'run')}</span>
      <span data-key="failures">{plural(failures, 'failure')}</span>
      <span>Cost: {spendOf(days)}</span>
    </>
  );
}

function dayName(day: string): string {
  return DAY.format(new Date(day));
}
