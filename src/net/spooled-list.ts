import * as z from "zod";
import type { Index } from "../formats/indexed-map.ts";
import { Spool } from "./spool.ts";

/** A list that may be large, and is kept for long. It is in memory, with its indexes, only while it is in use. */
export class SpooledList<T> {
  private readonly spool = new Spool();
  private parsed: WeakRef<T[]>;
  private readonly indexes = new WeakMap<T[], Map<Index<T>, Map<string, T[]>>>();

  constructor(
    items: T[],
    private readonly schema: z.ZodType<T>,
  ) {
    this.spool.append(Buffer.from(JSON.stringify(items)));
    this.parsed = new WeakRef(items);
  }

  items(): T[] {
    const items =
      this.parsed.deref() ?? z.array(this.schema).parse(JSON.parse(this.spool.read().toString()));
    this.parsed = new WeakRef(items);
    return items;
  }

  /** In the order of the list. */
  find(index: Index<T>, text: string): readonly T[] {
    const items = this.items();
    const indexes = this.indexes.get(items) ?? new Map<Index<T>, Map<string, T[]>>();
    const groups = indexes.get(index) ?? grouped(items, index);
    this.indexes.set(items, indexes.set(index, groups));
    return groups.get(text) ?? [];
  }
}

function grouped<T>(items: readonly T[], index: Index<T>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const text = index(item);
    if (!text) continue;
    const group = groups.get(text);
    if (group) group.push(item);
    else groups.set(text, [item]);
  }
  return groups;
}
