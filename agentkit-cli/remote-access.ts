import type { Manager } from '../server/manager-server.ts';
import type { Log } from '../worker/log.ts';

/** Says where other devices reach the manager, and on a terminal shows a QR code that signs a phone in. */
export async function announceRemote(manager: Manager, log: Log, { json }: { json?: boolean }): Promise<void> {
  if (!manager.remote) return;
  const urls = manager.remote.urls();
  log.info(`remote access: ${urls.join(' ')}`);
  log.info(`certificate: ${manager.remote.fingerprint}`);
  // Anything but a terminal is likely a log, and the link would let its readers in from the network.
  if (!process.stderr.isTTY) return log.info('from a phone: choose "Sign in a phone" on the Agents page');
  const link = urls[0] + manager.newPhonePath();
  log.info(`from a phone: ${link}`);
  if (json) return;
  const { default: qrcode } = await import('qrcode');
  const code = await qrcode.toString(link, { type: 'terminal', small: true });
  process.stderr.write(`${code}\n`);
}
