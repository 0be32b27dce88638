import './card-view.css';
import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { CardView as Card, CardSummary } from '../../domain/cards/card.ts';
import { ExactText } from '../components/exact-text.tsx';
import { ErrorState, Loading, Notice } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { heldAnswers } from '../data/held-answers.ts';
import { AnswerForm } from './answer-form.tsx';
import { PriorityPill, TimeLeft, TypeIcon } from './badges.tsx';
import { CardBody } from './card-body.tsx';
import { useDraft } from './draft.ts';
import { useCard } from './use-card.ts';
import { Verdict } from './verdict.tsx';
import { pastTense } from './wording.ts';

interface CardViewProps {
  id: string;
  /** Shown while the rest loads. */
  summary?: CardSummary;
  /** Fills a pane, and keeps its buttons in view. Otherwise it is a box in the flow of a page. */
  fill?: boolean;
  onAnswered?(card: Card): void;
}

/** A whole card, live and answerable, for any page to embed. */
export function CardView(props: CardViewProps): ReactNode {
  return <OneCard key={props.id} {...props} />;
}

function OneCard({ id, summary, fill, onAnswered }: CardViewProps): ReactNode {
  const { card, error, refetch } = useCard(id);
  const drafting = useDraft(id);
  const held = heldAnswers.useValue().get(id);
  const header = card ?? summary;
  const isOpen = card?.status === 'pending' && !held;

  return (
    <article className={fill ? 'card card-fill' : 'card card-box'} aria-label={header?.title ?? 'Card'}>
      {header && <Header card={header} />}
      {!card && (error ? <ErrorState error={error} retry={refetch} /> : <Loading />)}
      {card && card.status !== 'pending' && <Verdict card={card} {...drafting} />}
      {card?.status === 'pending' && held && (
        <Notice icon={Send}>{pastTense(held.action)}. Your answer is on its way.</Notice>
      )}
      {card && <CardBody card={card} {...drafting} editing={isOpen && drafting.draft.edits !== undefined} />}
      {isOpen && <AnswerForm card={card} {...drafting} onAnswered={onAnswered} />}
    </article>
  );
}

function Header({ card }: { card: CardSummary }): ReactNode {
  return (
    <header className="card-header">
      <div className="card-byline">
        <TypeIcon type={card.type} />
        <div className="card-sender">
          <strong>{card.agent}</strong>
          <span className="muted">
            {card.role && `${card.role} · `}
            <RelativeTime at={card.createdAt} />
            {card.run && ' · '}
            {card.run && <Link href={`/runs/${card.run}`}>Run</Link>}
            {card.remote && ' · '}
            {card.remote && <Link href={`/agents/${encodeURIComponent(card.agent)}`}>Agent</Link>}
          </span>
        </div>
        <PriorityPill priority={card.priority} />
        {card.status === 'pending' && card.expiresAt && <TimeLeft until={card.expiresAt} />}
      </div>
      <h2>
        <ExactText>{card.title}</ExactText>
      </h2>
    </header>
  );
}
