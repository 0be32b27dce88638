import { useMutation } from '@tanstack/react-query';
import { ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { IconButton } from '../components/button.tsx';
import { Notice } from '../components/states.tsx';
import { refreshLists } from '../data/agents.ts';

const HAS_KEYBOARD = matchMedia('(hover: hover)').matches;

interface ComposerProps<Answer> {
  /** Names the unsent text in this tab's storage. */
  draft: string;
  placeholder: string;
  focused?: boolean;
  /** `init` holds the message's idempotency key. */
  deliver(message: string, init: RequestInit): Promise<Answer>;
  onSent(answer: Answer): void;
}

/** What is typed outlasts a reload, and stays until the server has taken it. */
export function Composer<Answer>({
  draft,
  placeholder,
  focused = true,
  deliver,
  onSent,
}: ComposerProps<Answer>): ReactNode {
  const storageKey = `message ${draft}`;
  const [text, setText] = useState(() => sessionStorage.getItem(storageKey) ?? '');
  const field = useRef<HTMLTextAreaElement>(null);
  // Sending the same text again, after an answer that was lost, must not start a second run.
  const attemptKey = `attempt ${storageKey}`;
  const type = (typed: string): void => {
    setText(typed);
    sessionStorage.setItem(storageKey, typed);
  };

  const { mutate, isPending, error } = useMutation({
    mutationFn(message: string) {
      const last = JSON.parse(sessionStorage.getItem(attemptKey) ?? '{}');
      const key: string = last.message === message ? last.key : crypto.getRandomValues(new Uint32Array(4)).join();
      sessionStorage.setItem(attemptKey, JSON.stringify({ message, key }));
      return deliver(message, { headers: { 'idempotency-key': key } });
    },
    onSuccess(accepted, message) {
      sessionStorage.removeItem(attemptKey);
      const typed = field.current?.value ?? message;
      type(typed.startsWith(message) ? typed.slice(message.length) : typed);
      onSent(accepted);
      void refreshLists();
    },
  });
  const cannotSend = isPending || !text.trim();
  const send = (): void => (cannotSend ? undefined : mutate(text));
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing || !HAS_KEYBOARD) return;
    event.preventDefault();
    send();
  };

  return (
    <>
      {error && <Notice tone="red">Not sent. {error.message}</Notice>}
      <div className="composer">
        <textarea
          ref={field}
          aria-label="Message"
          placeholder={placeholder}
          rows={1}
          // biome-ignore lint/a11y/noAutofocus: writing is what this page is for
          autoFocus={focused && HAS_KEYBOARD}
          value={text}
          onChange={({ target }) => type(target.value)}
          onKeyDown={onKeyDown}
        />
        <IconButton icon={ArrowUp} label="Send" look="primary" busy={cannotSend} onClick={send} />
      </div>
    </>
  );
}
