import fc from "fast-check";
import { UserError } from "../../src/formats/user-error.ts";
import { seed } from "./seed.ts";

/** How many cases to try. RUNS=100 tries a hundred times as many as usual. */
export const runs = (usual) => usual * Number(process.env.RUNS ?? 1);

/** Checks a property, which may be asynchronous, on seeded inputs. */
export function forAll(usual, ...parts) {
  const check = parts.pop();
  const property = fc.asyncProperty(...parts, async (...inputs) => check(...inputs));
  return fc.assert(property, { seed, numRuns: runs(usual) });
}

/** Text made of these pieces. */
export const textOf = (pieces, maxLength = 12) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: "max" });

/** The result, or the refusal as `{ refusal }`. Any other error fails the test. */
export async function outcomeOf(read, Refusal = UserError) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    throw error;
  }
}
