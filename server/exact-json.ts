// These work on the text of valid JSON, because as a JavaScript number a 64-bit id would turn into its neighbour.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\s+|-?\d[\d.eE+-]*/g;

/** Without spaces and needless escapes. */
export function compactJson(json: string): string {
  return json.replace(TOKEN, (token) => (token.includes('\\') ? JSON.stringify(JSON.parse(token)) : token.trim()));
}

/** Each number becomes a string of its digits. */
export function parseWithNumbersAsText(json: string): unknown {
  return JSON.parse(json.replace(TOKEN, (token) => (/^[-\d]/.test(token) ? `"${token}"` : token)));
}

/** The compact JSON of a member that the object has. */
export function memberJson(json: string, name: string): string {
  // For the trip through the parser, a first letter says which strings were numbers.
  const marked = json.replace(TOKEN, (token) =>
    token[0] === '"' ? `"s${token.slice(1)}` : token.trim() && `"n${token}"`,
  );
  return JSON.stringify(JSON.parse(marked)[`s${name}`]).replace(TOKEN, (token) =>
    token[1] === 's' ? `"${token.slice(2)}` : token.slice(2, -1),
  );
}
