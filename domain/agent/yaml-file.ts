import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseAllDocuments,
  visit,
} from 'yaml';
import type { KeyPath } from './data.ts';
import { type LocatedProblem, problemsError } from './problems.ts';
import { syntaxProblems } from './yaml-syntax.ts';

const MOST_ALIASES = 1000;
const MOST_VALUES = 20_000;
const MOST_ENTRIES = 1000;
/** A value takes at most eight, with its key, anchor and punctuation. */
const MOST_TOKENS = 8 * MOST_VALUES;
const DEEPEST = 32;
const TOO_BIG = `With its aliases written out, the file may have ${MOST_VALUES} values, ${MOST_ENTRIES} in one list or map, ${DEEPEST} levels and ${MOST_ALIASES} uses of an anchor. Simplify it.`;

export interface YamlFile<Data> {
  /** Every scalar is null or the text as written. */
  data: Data;
  /** The line of a key, or of its nearest parent in the file. */
  lineOf(path: KeyPath): number;
  /** Those that leave the rest readable. The others are thrown. */
  problems: LocatedProblem[];
}

/** Reads YAML or JSON. `advice` says what to write if the whole does not have the shape that `fits`. */
export function readYamlFile<Data>(
  file: string,
  text: string,
  { fits, advice }: { fits(data: unknown): data is Data; advice: string },
): YamlFile<Data> {
  const lineCounter = new LineCounter();
  const lineAt = (node: unknown): number => lineCounter.linePos(isNode(node) ? (node.range?.[0] ?? 0) : 0).line;
  const refusal = (line: number, message: string): Error => problemsError(file, [{ line, key: '', message }]);

  if (!hasFewTokens(text)) throw refusal(1, TOO_BIG);
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    stringKeys: true,
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const broken = syntaxProblems(documents, text, lineCounter);
  if (broken.length > 0) throw problemsError(file, broken);

  const [document, ...others] = documents.filter(({ contents }) => !(isScalar(contents) && !contents.value));
  const data = document && toData(document);
  if (document && (data === undefined || !isWithinLimits(data))) throw refusal(1, TOO_BIG);
  if (!document || !fits(data)) throw refusal(lineAt(document?.contents), advice);
  const extraDocuments = others.map(({ range }) => ({
    line: lineCounter.linePos(range[0]).line,
    key: '',
    message: 'A second YAML document starts here. Remove the "---" or "..." line, so that the keys below it count.',
  }));
  return {
    data,
    lineOf: (path) => Math.max(1, lineAt(nodeAt(document, path))),
    problems: [...extraDocuments, ...repeatedKeys(document, lineAt)],
  };
}

/** Parsing takes about a kilobyte for each token, so they are counted first. */
function hasFewTokens(text: string): boolean {
  let tokens = 0;
  for (const token of new Lexer().lex(text)) if (/^\s*[^\s#]/.test(token) && ++tokens > MOST_TOKENS) return false;
  return true;
}

function toData(document: Document): unknown {
  try {
    return document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch {
    return undefined;
  }
}

/** Also stops an alias that contains itself. */
function isWithinLimits(data: unknown): boolean {
  let values = 0;
  const fits = (value: unknown, depth: number): boolean => {
    const entries = typeof value === 'object' ? Object.values(value ?? {}) : [];
    if (++values > MOST_VALUES || depth > DEEPEST || entries.length > MOST_ENTRIES) return false;
    return entries.every((inner) => fits(inner, depth + 1));
  };
  return fits(data, 0);
}

function repeatedKeys(document: Document, lineAt: (node: unknown) => number): LocatedProblem[] {
  const problems: LocatedProblem[] = [];
  visit(document, {
    Map(_, map) {
      const firstLines = new Map<string, number>();
      for (const { key } of map.items) {
        const first = firstLines.get(String(key));
        const message = `This key is already on line ${first}. Merge the two into one.`;
        if (first) problems.push({ line: lineAt(key), key: String(key), message });
        else firstLines.set(String(key), lineAt(key));
      }
    },
  });
  return problems;
}

function nodeAt(document: Document, path: KeyPath): unknown {
  let found: unknown = document.contents;
  let value: unknown = found;
  for (const key of path) {
    if (isAlias(value)) value = value.resolve(document);
    const pair = isMap(value)
      ? value.items.findLast((item) => isScalar(item.key) && item.key.value === key)
      : undefined;
    // A list also answers to a name, since `env: [NAME]` is read as a map.
    const item = isSeq(value) ? value.items.find((node, index) => index === key || String(node) === key) : undefined;
    if (!pair && !item) break;
    found = pair?.key ?? item;
    value = pair?.value ?? item;
  }
  return found;
}
