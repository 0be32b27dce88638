import './tool-input.css';
import { diffLines } from 'diff';
import { type ReactNode, useMemo } from 'react';
import { ExactText } from '../components/exact-text.tsx';

const DIFF_PATIENCE_MS = 200;
const DEEPEST_FIELDS = 3;

/** The whole input of a tool call, for a person to read. Nothing is left out or cut short. */
export function ToolInput({ tool, input }: { tool: string; input: unknown }): ReactNode {
  if (!isRecord(input)) return <Value name="" value={input} depth={0} />;
  if (Object.keys(input).length === 0) return <p className="muted">{tool} takes no arguments in this call.</p>;
  const { old_string: before, new_string: after, ...rest } = input;
  if (typeof before !== 'string' || typeof after !== 'string') return <Fields value={input} />;
  return (
    <Fields value={rest}>
      <div>
        <dt>Change</dt>
        <dd>
          <Diff before={before} after={after} />
        </dd>
      </div>
    </Fields>
  );
}

export function Fields({
  value,
  depth = 0,
  children,
}: {
  value: object;
  depth?: number;
  children?: ReactNode;
}): ReactNode {
  return (
    <dl className="fields">
      {Object.entries(value).map(([name, part]) => (
        <div key={name}>
          <dt title={name}>
            <ExactText>{labelOf(name)}</ExactText>
          </dt>
          <dd>
            <Value name={name} value={part} depth={depth} />
          </dd>
        </div>
      ))}
      {children}
    </dl>
  );
}

/** `file_path` and `filePath` both read "File path". */
export function labelOf(name: string): string {
  const words = name
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/(?<=.)_/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function isCode(name: string): boolean {
  return /^(command|cmd|script|code|sql|patch|diff|content|(old|new)_(string|source))$/.test(name);
}

function Value({ name, value, depth }: { name: string; value: unknown; depth: number }): ReactNode {
  if (value === '') return <em className="muted">empty</em>;
  if (typeof value === 'string') {
    const text = <ExactText>{value}</ExactText>;
    if (isCode(name)) return <pre className={/^c(omman|m)d$/.test(name) ? 'command' : undefined}>{text}</pre>;
    return /(path|url)$/i.test(name) ? <code>{text}</code> : text;
  }
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) {
    return <code>{JSON.stringify(value)}</code>;
  }
  if (depth >= DEEPEST_FIELDS) {
    return (
      <pre>
        <ExactText>{JSON.stringify(value, null, 2)}</ExactText>
      </pre>
    );
  }
  if (!Array.isArray(value)) return <Fields value={value} depth={depth + 1} />;
  return (
    <ol>
      {Object.entries(value).map(([place, item]) => (
        <li key={place}>
          <Value name={name} value={item} depth={depth + 1} />
        </li>
      ))}
    </ol>
  );
}

export function Diff({ before, after }: { before: string; after: string }): ReactNode {
  const lines = useMemo(() => {
    const changes = diffLines(before, after, { timeout: DIFF_PATIENCE_MS }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ];
    return changes.flatMap(({ value, added, removed }) => {
      const Line: 'ins' | 'del' | 'span' = added ? 'ins' : removed ? 'del' : 'span';
      return value.split(/(?<=\n)/).map((text) => ({ Line, text }));
    });
  }, [before, after]);
  return (
    <pre className="diff">
      {Object.entries(lines).map(([place, { Line, text }]) => (
        <Line key={place}>
          <ExactText>{text}</ExactText>
        </Line>
      ))}
    </pre>
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
