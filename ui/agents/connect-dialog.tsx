import './connect.css';
import { useQuery } from '@tanstack/react-query';
import { Check, Copy, WifiOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Connection } from '../../domain/report/record.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Notice } from '../components/states.tsx';
import { toastError } from '../components/toast.tsx';
import { get } from '../data/api.ts';
import { CONNECT_PATH } from './reporting.ts';

export function ConnectDialog({ onClose }: { onClose(): void }): ReactNode {
  const connection = useQuery({
    queryKey: ['connect'],
    queryFn: () => get<Connection>(CONNECT_PATH),
    // What is being copied must not change, and the next machine needs a token of its own.
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <Dialog title="Connect an agent from elsewhere" onClose={onClose}>
      <Loaded query={connection}>{(loaded) => <Variables {...loaded} />}</Loaded>
    </Dialog>
  );
}

function Variables({ token, local, remote, cert }: Connection): ReactNode {
  const [url, setUrl] = useState(remote[0] ?? local);
  const [copied, setCopied] = useState('');
  const variables = Object.entries({ URL: url, TOKEN: token, ...(cert && { CERT: cert }) }).map(
    ([name, value]) => [`AGENTKIT_REPORT_${name}`, value] as const,
  );
  const text = variables.map(([name, value]) => `${name}=${value}\n`).join('');
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text), toastError);
  return (
    <>
      {remote.length === 0 && (
        <Notice tone="amber" icon={WifiOff}>
          Remote access is off, so this works only on this machine. For others, start the manager with{' '}
          <code>agentkit serve --remote</code>.
        </Notice>
      )}
      <p>Set these in the agent’s environment, and start it.</p>
      <AddressChoice addresses={remote} chosen={url} choose={setUrl} />
      <pre className="connect-variables">
        {variables.map(([name, value]) => (
          <span key={name}>
            <span className="muted">{name}=</span>
            <span className="connect-value">{value}</span>
          </span>
        ))}
      </pre>
      <p className="detail">
        The token can report and fetch its own decisions, and nothing else. Copy it now: once it has been used, it is
        not shown again.
      </p>
      <div className="dialog-actions">
        <Button look="primary" icon={copied === text ? Check : Copy} onClick={copy}>
          {copied === text ? 'Copied' : 'Copy'}
        </Button>
      </div>
    </>
  );
}

interface AddressChoiceProps {
  addresses: string[];
  chosen: string;
  choose(address: string): void;
}

/** For a machine that is on several networks. */
export function AddressChoice({ addresses, chosen, choose }: AddressChoiceProps): ReactNode {
  if (addresses.length < 2) return null;
  return (
    <label className="field">
      This machine’s address
      <select value={chosen} onChange={({ target }) => choose(target.value)}>
        {addresses.map((address) => (
          <option key={address} value={address}>
            {new URL(address).host}
          </option>
        ))}
      </select>
    </label>
  );
}
