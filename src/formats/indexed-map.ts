/** Gives the text under which an item is found. With none, or an empty one, it is not found. It must always give the same for one item. */
export type Index<Item> = (item: Item) => string | undefined;

/** A map whose items can also be found by an index, as with client-go's Indexer. An index is built at its first use. */
export class IndexedMap<Value extends object, Item extends object = Value> {
  private readonly entries = new Map<string, Value>();
  private readonly indexes = new Map<Index<Item>, Map<string, Map<string, Item>>>();

  /** @param itemOf What to index of a value, if anything. */
  constructor(private readonly itemOf: (value: Value) => Item | undefined) {}

  get size(): number {
    return this.entries.size;
  }

  get(key: string): Value | undefined {
    return this.entries.get(key);
  }

  has(key: string): boolean {
    return this.entries.has(key);
  }

  keys(): Iterable<string> {
    return this.entries.keys();
  }

  items(): Item[] {
    return [...this.entries.values()].map(this.itemOf).filter((item) => item !== undefined);
  }

  /** @param index The same function each time, since one index is kept for each. */
  find(index: Index<Item>, text: string): Item[] {
    if (!this.indexes.has(index)) {
      this.indexes.set(index, new Map());
      for (const [key, value] of this.entries) this.update(index, key, undefined, value);
    }
    return [...(this.indexes.get(index)?.get(text)?.values() ?? [])];
  }

  set(key: string, value: Value): void {
    for (const index of this.indexes.keys()) this.update(index, key, this.get(key), value);
    this.entries.set(key, value);
  }

  delete(key: string): void {
    for (const index of this.indexes.keys()) this.update(index, key, this.get(key), undefined);
    this.entries.delete(key);
  }

  clear(): void {
    this.entries.clear();
    this.indexes.clear();
  }

  private update(index: Index<Item>, key: string, before?: Value, after?: Value): void {
    const groups = this.indexes.get(index);
    const [old, item] = [before && this.itemOf(before), after && this.itemOf(after)];
    const [from, to] = [old && index(old), item && index(item)];
    if (from && from !== to) {
      const group = groups?.get(from);
      group?.delete(key);
      if (group?.size === 0) groups?.delete(from);
    }
    if (item && to) groups?.set(to, (groups.get(to) ?? new Map<string, Item>()).set(key, item));
  }
}
