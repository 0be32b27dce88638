import type { ReactNode } from 'react';
import { ErrorState, Loading } from './states.tsx';

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A query's data, or else its loading or error state. Data that is there stays, even if a refresh fails. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  if (data !== undefined) return children(data);
  return error ? <ErrorState error={error} retry={refetch} /> : <Loading />;
}
