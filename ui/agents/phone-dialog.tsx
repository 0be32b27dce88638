import './connect.css';
import { useQuery } from '@tanstack/react-query';
import { WifiOff } from 'lucide-react';
import { toCanvas } from 'qrcode';
import { type ReactNode, useState } from 'react';
import { Dialog } from '../components/dialog.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Notice } from '../components/states.tsx';
import { post } from '../data/api.ts';
import { AddressChoice } from './connect-dialog.tsx';
import { CONNECT_PATH } from './reporting.ts';

interface Invitation {
  links: string[];
  cert: string | null;
}

export default function PhoneDialog({ onClose }: { onClose(): void }): ReactNode {
  const invitation = useQuery({
    queryKey: ['phone'],
    queryFn: () => post<Invitation>(`${CONNECT_PATH}/phone`),
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <Dialog title="Sign in a phone" onClose={onClose}>
      <Loaded query={invitation}>{(loaded) => <Code {...loaded} />}</Loaded>
    </Dialog>
  );
}

function Code({ links, cert }: Invitation): ReactNode {
  const [link, setLink] = useState(links[0]);
  if (!link) {
    return (
      <Notice tone="amber" icon={WifiOff}>
        Remote access is off. Start the manager with <code>agentkit serve --remote</code>, and come back here.
      </Notice>
    );
  }
  const draw = (canvas: HTMLCanvasElement | null): void => void (canvas && toCanvas(canvas, link, { scale: 10 }));
  return (
    <>
      <p>Scan this with a phone on the same network. It signs in as you, once, within 15 minutes.</p>
      <AddressChoice addresses={links} chosen={link} choose={setLink} />
      <a className="connect-code" href={link} aria-label={`Sign-in link to ${new URL(link).host}`}>
        <canvas ref={draw} />
      </a>
      {cert && (
        <p className="detail">
          The phone will warn that the certificate is self-signed. Go on if this is its fingerprint:
          <samp className="connect-fingerprint">{cert}</samp>
        </p>
      )}
    </>
  );
}
