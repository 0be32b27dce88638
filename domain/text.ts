export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export function oneLine(text: string, limit: number): string {
  const start = text.trimStart().slice(0, limit * 4);
  return clip(start.replace(/\s+/g, ' ').trim(), limit);
}

/** Drops what could move a cursor or reorder what a person reads. */
export function withoutControls(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, '');
}

export function plural(count: number, noun: string): string {
  // The first use of a locale takes a tenth of a short command's time.
  return `${count < 1000 ? count : count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function dollars(amount: number): string {
  return `$${amount.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: amount < 1 ? 4 : 2 })}`;
}
