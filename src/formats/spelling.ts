/** The name that a key is, but for letter case, spaces, "-" and "_". Undefined if it is spelled right. */
export function misspelled(key: string, names: readonly string[]): string | undefined {
  if (names.includes(key)) return undefined;
  const folded = key.replace(/[-_\s]/g, "").toLowerCase();
  return names.find((name) => name.toLowerCase() === folded);
}
