import './card-rows.css';
import { ArrowUp } from 'lucide-react';
import { type MouseEvent, type ReactNode, useEffect, useRef } from 'react';
import { Button } from '../components/button.tsx';
import type { Address } from './address.ts';
import { CardRow } from './card-row.tsx';
import { Swipeable } from './swipeable.tsx';
import type { Steady } from './use-steady.ts';
import type { Triage } from './use-triage.ts';

interface CardRowsProps {
  steady: Steady;
  address: Address;
  triage: Triage;
  /** The card whose swipe buttons are showing. */
  tray?: string;
  onTray(card?: string): void;
  showMore?(): void;
}

export function CardRows({ steady, address, triage, tray, onTray, showMore }: CardRowsProps): ReactNode {
  const { rows, arrivals } = steady;
  const scroller = useRef<HTMLDivElement>(null);
  const selected = new Set(triage.selected.map(({ id }) => id));
  const tabStop = rows.find(({ id }) => id === address.card) ?? rows[0];
  const letIn = (): void => {
    onTray();
    steady.release();
    scroller.current?.scrollTo({ top: 0 });
  };

  return (
    <div className="rows" data-selecting={selected.size > 0} {...steady.handlers}>
      <div className="page-body" ref={scroller}>
        <ul aria-label="Cards">
          {rows.map((card) => (
            <li key={card.id} onClickCapture={(event) => tray && closeTray(event, onTray)}>
              <Swipeable
                card={card}
                trayOpen={tray === card.id}
                onTray={(open) => onTray(open ? card.id : undefined)}
                onAnswer={(gesture) => triage.answer([card], gesture)}
                onOpen={() => address.go({ card: card.id })}
              >
                <CardRow
                  card={card}
                  href={address.hrefTo({ card: card.id })}
                  isOpen={card.id === address.card}
                  isTabStop={card === tabStop}
                  isSelected={selected.has(card.id)}
                  onToggle={(range) => triage.toggle(card, range)}
                />
              </Swipeable>
            </li>
          ))}
        </ul>
        {showMore && <More key={rows.length} showMore={showMore} />}
      </div>
      {arrivals > 0 && (
        <Button className="rows-arrivals" look="primary" icon={ArrowUp} onClick={letIn}>
          {arrivals} new
        </Button>
      )}
    </div>
  );
}

/** While a row's buttons are showing, a tap on a row only puts them away. */
function closeTray(event: MouseEvent, close: () => void): void {
  if ((event.target as Element).closest('.row')) event.preventDefault();
  setTimeout(close);
}

function More({ showMore }: { showMore(): void }): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry?.isIntersecting && button.current?.click());
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, []);
  return (
    <Button ref={button} className="rows-more" look="quiet" tabIndex={-1} onClick={showMore}>
      Show more
    </Button>
  );
}
