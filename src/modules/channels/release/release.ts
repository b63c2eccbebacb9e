import * as z from "zod";

export const RELEASE_LIMITS = {
  downloadBytes: 32 * 2 ** 20,
  unpackedBytes: 128 * 2 ** 20,
  entries: 20_000,
  manifestBytes: 32 * 2 ** 20,
  objects: 2000,
};

export const Item = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  /** The file and line that it came from. */
  where: z.string(),
  /** As text it takes a fraction of the memory, and is parsed only to be applied. */
  json: z.string(),
});
export type Item = z.infer<typeof Item>;

export const Release = z.object({ digest: z.string(), items: z.array(Item) });
export type Release = z.infer<typeof Release>;
