import { Search } from 'lucide-react';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useState } from 'react';

/** Safari allows only so many changes of address a second. */
const TYPING_MS = 100;

interface SearchBoxProps {
  value?: string;
  onSearch(words: string): void;
  ref?: Ref<HTMLInputElement>;
}

/** Searches as the person types, once they pause. */
export function SearchBox({ value = '', onSearch, ref }: SearchBoxProps): ReactNode {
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
        ref={ref}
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
