import type { Manager } from '../server/manager-server.ts';
import type { Log } from '../worker/log.ts';

/** Says where other devices reach the manager, with a QR code that signs a phone in. */
export async function announceRemote(manager: Manager, log: Log, { json }: { json?: boolean }): Promise<void> {
  if (!manager.remote) return;
  const urls = manager.remote.urls();
  const link = urls[0] + manager.newSignInPath();
  log.info(`remote access: ${urls.join(' ')}`);
  log.info(`certificate: ${manager.remote.fingerprint}`);
  log.info(`from a phone: ${link}`);
  if (json) return;
  const { default: qrcode } = await import('qrcode');
  // In colour it is black on white whatever the terminal's theme, but a log file has no colours.
  const code = await qrcode.toString(link, process.stderr.isTTY ? { type: 'terminal', small: true } : { type: 'utf8' });
  process.stderr.write(`${code}\n`);
}
