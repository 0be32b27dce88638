import './markdown.css';
import { ImageOff } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Fetching an image would send whatever the model put in its address to whoever owns that address.
  img: ({ src, alt }) => (
    <span className="markdown-image">
      <ImageOff /> <OutsideLink href={src}>{alt || 'Image'}</OutsideLink> (image not loaded)
    </span>
  ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll a wide table
    <div className="markdown-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** Markdown from a model or a tool. HTML in it shows as text, and nothing in it is fetched. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  return (
    <div className="markdown">
      {/* Text nested deeply enough overflows the parser's stack. */}
      <ErrorBoundary resetKeys={[children]} fallback={<pre>{children}</pre>}>
        <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
          {children}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
});

function OutsideLink({ href = '', children }: { href?: string; children: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
