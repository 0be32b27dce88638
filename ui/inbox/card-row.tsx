import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { CardSummary } from '../../domain/cards/card.ts';
import { clip } from '../../domain/text.ts';
import { PriorityPill, TimeLeft, TypeIcon, VerdictPill } from '../cards/badges.tsx';
import { ExactText } from '../components/exact-text.tsx';
import { Pill } from '../components/pill.tsx';
import { RelativeTime } from '../components/time.tsx';

interface CardRowProps {
  card: CardSummary;
  href: string;
  isOpen: boolean;
  /** Tab stops at one row only, and the arrow keys reach the rest. */
  isTabStop: boolean;
  isSelected: boolean;
  onToggle(range: boolean): void;
}

export function CardRow({ card, href, isOpen, isTabStop, isSelected, onToggle }: CardRowProps): ReactNode {
  const isPending = card.status === 'pending';
  return (
    <div className="row" data-selected={isSelected} data-settled={!isPending}>
      <div className="row-pick">
        <TypeIcon type={card.type} />
        {card.actions.length > 0 && (
          <label>
            <input
              type="checkbox"
              tabIndex={-1}
              aria-label={`Select ${card.title}`}
              checked={isSelected}
              onChange={({ nativeEvent }) => onToggle((nativeEvent as MouseEvent).shiftKey)}
            />
          </label>
        )}
      </div>
      <Link href={href} id={rowId(card.id)} tabIndex={isTabStop ? 0 : -1} aria-current={isOpen} draggable={false}>
        <span className="row-line">
          <strong className="truncate">
            <ExactText>{card.title}</ExactText>
          </strong>
          {isPending && card.mustOpen === 'hidden' && <Pill tone="red">Hidden text</Pill>}
          {isPending && card.expiresAt && <TimeLeft until={card.expiresAt} onlySoon />}
          {isPending ? <PriorityPill priority={card.priority} /> : <VerdictPill card={card} />}
        </span>
        <span className="row-line row-detail">
          <span className="row-text">
            <span className="row-agent">{card.agent}</span>
            {card.description && ' · '}
            <ExactText>{clip(card.description, 300)}</ExactText>
          </span>
          <RelativeTime at={card.createdAt} bare />
        </span>
      </Link>
    </div>
  );
}

export function rowId(card: string): string {
  return `row-${card}`;
}
