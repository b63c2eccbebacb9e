import { runInNewContext } from "node:vm";

const TIMEOUT_MS = 200;

/** The texts in which a user's regular expression finds a match. Undefined if it is invalid, or explodes. */
export function matching(pattern: string, texts: readonly string[]): string[] | undefined {
  const found: string[] = [];
  const script =
    "const it = new RegExp(pattern); for (const text of texts) it.test(text) && keep(text)";
  try {
    const scope = { pattern, texts, keep: (text: string) => found.push(text) };
    runInNewContext(script, scope, { timeout: TIMEOUT_MS });
    return found;
  } catch {
    return undefined;
  }
}
