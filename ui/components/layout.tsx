import './layout.css';
import { ArrowLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface DetailHeaderProps {
  back: string;
  section: string;
  title: string;
  children?: ReactNode;
}

/** The header of a page that lies below a section. Its children are its buttons. */
export function DetailHeader({ back, section, title, children }: DetailHeaderProps): ReactNode {
  return (
    <header className="page-header detail-header">
      <Link href={back} aria-label={`Back to ${section}`}>
        <ArrowLeft />
        <span>{section}</span>
      </Link>
      <ChevronRight />
      <h1 className="truncate">{title}</h1>
      {children}
    </header>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Figures({ figures }: { figures: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
