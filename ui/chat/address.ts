import { withQuery } from '../data/api.ts';

/** A conversation's name is any text that a client chose, so it goes in the query. */
export function chatHref(agent: string, conversation?: string): string {
  return withQuery(`/chat/${agent}`, { c: conversation });
}
