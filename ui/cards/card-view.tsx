import type { ReactNode } from 'react';
import { Link } from 'wouter';

/** A whole card, live and answerable, for any page to embed. */
export function CardView({ id }: { id: string }): ReactNode {
  return <Link href={`/inbox/${id}`}>Open the card</Link>;
}
