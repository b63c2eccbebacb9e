import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../test/support/properties.ts";
import { seed } from "../../test/support/seed.ts";
import { JsonSplitter } from "./json-splitter.ts";

const awkward = fc.string({ unit: fc.constantFrom(...'\\\\""{}[],\né😀') });
const items = fc.array(
  fc.dictionary(awkward, fc.oneof(awkward, fc.array(fc.record({ a: awkward })))),
);

function* chunks(text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

test("finds a list's items wherever the chunks are cut", () => {
  const property = fc.property(items, fc.integer({ min: 1, max: 40 }), (given, size) => {
    const text = JSON.stringify({ metadata: { continue: "{" }, items: given });
    const splitter = new JsonSplitter(2);
    const pieces = [...chunks(text, size)].flatMap((chunk) => [...splitter.push(chunk)]);
    const objects = pieces.filter(({ isObject }) => isObject).map((piece) => piece.text);
    expect(objects).toEqual(given.map((item) => JSON.stringify(item)));
    expect(pieces.map((piece) => piece.text).join("") + splitter.rest()).toBe(text);
  });
  fc.assert(property, { seed, numRuns: runs(300) });
});
