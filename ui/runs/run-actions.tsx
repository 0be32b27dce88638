import { CircleStop, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../components/button.tsx';
import { agentPath } from '../data/agents.ts';
import { post } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';

interface RunButtonProps {
  agent: string;
  id: string;
  look?: 'quiet';
  children: ReactNode;
}

export function CancelButton({ agent, id, ...rest }: RunButtonProps): ReactNode {
  return <Button icon={CircleStop} {...useAction(() => post(agentPath(agent, 'runs', id, 'cancel')))} {...rest} />;
}

export function RetryButton({
  agent,
  id,
  onStarted,
  ...rest
}: RunButtonProps & { onStarted?(id: string): void }): ReactNode {
  const retry = useAction(async () => {
    const started = await post<{ id: string }>(agentPath(agent, 'runs', id, 'retry'));
    onStarted?.(started.id);
  });
  return <Button icon={RotateCcw} {...retry} {...rest} />;
}
