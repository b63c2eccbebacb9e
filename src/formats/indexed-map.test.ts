import fc from "fast-check";
import { expect, test } from "vitest";
import { IndexedMap } from "./indexed-map.ts";

const name = fc.constantFrom("a", "b", "c");
const step = fc.oneof(
  fc.tuple(fc.constant("set"), name, fc.record({ item: fc.option(fc.record({ group: name })) })),
  fc.tuple(fc.constantFrom("delete", "find"), name),
  fc.constant(["clear"]),
);

test("an index finds what a scan does, whenever it was first used", () => {
  const byGroup = ({ group }) => (group === "c" ? undefined : group);
  fc.assert(
    fc.property(fc.array(step, { size: "medium" }), (steps) => {
      const map = new IndexedMap(({ item }) => item ?? undefined);
      for (const [method, text, value] of steps) {
        if (method === "find") {
          const scanned = map.items().filter((item) => byGroup(item) === text);
          expect(map.find(byGroup, text)).toHaveLength(scanned.length);
          for (const item of map.find(byGroup, text)) expect(scanned).toContain(item);
        } else map[method](text, value);
      }
    }),
  );
});
