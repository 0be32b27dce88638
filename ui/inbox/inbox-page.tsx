import type { ReactNode } from 'react';

export default function InboxPage(): ReactNode {
  return (
    <header className="page-header">
      <h1>Inbox</h1>
    </header>
  );
}
