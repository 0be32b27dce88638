import { isUtf8 } from 'node:buffer';

/** UTF-16 without a byte-order mark can be valid UTF-8, but its NULs give it away. */
export function isUtf8Text(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
