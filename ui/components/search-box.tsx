import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';

const TYPING_MS = 120;

/** Searches as the person types, once they pause. */
export function SearchBox({ value = '', onSearch }: { value?: string; onSearch(words: string): void }): ReactNode {
  const [typed, setTyped] = useState<string>();
  const settle = useEffectEvent(() => {
    if (typed !== undefined) onSearch(typed);
    setTyped(undefined);
  });
  useEffect(() => {
    const timer = typed === undefined ? undefined : setTimeout(() => settle(), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label>
      <Search />
      <input
        type="search"
        aria-label="Search"
        placeholder="Search"
        maxLength={500}
        value={typed ?? value}
        onChange={({ target }) => setTyped(target.value)}
      />
    </label>
  );
}
