import { useMutation } from '@tanstack/react-query';
import { toastError } from '../components/toast.tsx';
import { refreshLists } from './agents.ts';

/** Props for a button that asks the server for something. It is busy until the lists show the change. */
export function useAction(act: () => Promise<unknown>): { busy: boolean; onClick(): void } {
  const { isPending, mutate } = useMutation({ mutationFn: act, onError: toastError, onSettled: refreshLists });
  return { busy: isPending, onClick: () => mutate() };
}
