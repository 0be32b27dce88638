import './swipeable.css';
import { Archive, Check, CornerUpLeft, Maximize2, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useSwipeable } from 'react-swipeable';
import type { CardSummary } from '../../domain/cards/card.ts';
import { type Gesture, quickAnswers } from './quick-answers.ts';

const YES_PX = 110;
const TRAY_PX = 48;
const BUTTON_PX = 72;
/** Of the screen's width. Well past the widest tray, so that reaching for a button never dismisses. */
const DISMISS_SHARE = 0.7;
const TRAY = [
  { gesture: 'back', icon: CornerUpLeft },
  { gesture: 'no', icon: X },
  { gesture: 'dismiss', icon: Archive },
] as const;

interface SwipeableProps {
  card: CardSummary;
  trayOpen: boolean;
  onTray(open: boolean): void;
  onAnswer(gesture: Gesture): void;
  onOpen(): void;
  children: ReactNode;
}

/** To the right says yes. A little to the left shows the other answers, and all the way dismisses. */
export function Swipeable({ card, trayOpen, onTray, onAnswer, onOpen, children }: SwipeableProps): ReactNode {
  const [drag, setDrag] = useState<number>();
  // Not state, because a quick flick can end before it has been drawn.
  const isSideways = useRef(false);
  const answers = drag !== undefined || trayOpen ? quickAnswers(card) : {};
  const tray = TRAY.filter(({ gesture }) => answers[gesture]);
  const resting = trayOpen ? -tray.length * BUTTON_PX : 0;
  const offsetAfter = (by: number): number => Math.min(resting + by, trayOpen ? 0 : Number.POSITIVE_INFINITY);
  const offset = drag === undefined ? resting : offsetAfter(drag);
  const dismissesAt = -innerWidth * DISMISS_SHARE;

  const handlers = useSwipeable({
    onSwipeStart({ absX, absY }) {
      isSideways.current = card.status === 'pending' && absX > absY * 1.5;
    },
    onSwiping({ deltaX, event }) {
      if (!isSideways.current) return;
      // Left to itself, Chrome starts an unseen fling, and spends the next tap on stopping it.
      if (event.cancelable) event.preventDefault();
      setDrag(deltaX);
    },
    touchEventOptions: { passive: false },
    onSwiped({ deltaX }) {
      setDrag(undefined);
      if (!isSideways.current) return onTray(false);
      const end = offsetAfter(deltaX);
      onTray(end > dismissesAt && end < (trayOpen ? resting / 2 : -TRAY_PX));
      if (end <= dismissesAt) onAnswer('dismiss');
      else if (end >= YES_PX) quickAnswers(card).yes ? onAnswer('yes') : onOpen();
    },
  });

  return (
    <div className="swipeable" {...handlers} onTouchCancel={() => setDrag(undefined)}>
      {offset > 0 && (
        <div className="swipe-under" data-gesture={answers.yes ? 'yes' : 'open'} data-armed={offset >= YES_PX}>
          {answers.yes ? <Check /> : <Maximize2 />}
          {answers.yes?.label ?? 'Open'}
        </div>
      )}
      {offset <= dismissesAt && (
        <div className="swipe-under" data-gesture="dismiss">
          Dismiss <Archive />
        </div>
      )}
      {offset < 0 && offset > dismissesAt && (
        <div className="swipe-tray" style={{ width: Math.max(-offset, tray.length * BUTTON_PX) }}>
          {tray.map(({ gesture, icon: Icon }) => (
            <button key={gesture} type="button" data-gesture={gesture} onClick={() => onAnswer(gesture)}>
              <Icon />
              {answers[gesture]?.label}
            </button>
          ))}
        </div>
      )}
      <div className="swipe-front" data-dragged={drag !== undefined} style={{ translate: offset }}>
        {children}
      </div>
    </div>
  );
}
