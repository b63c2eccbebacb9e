import { expect, test } from "vitest";
import { lackIn } from "./readings.ts";
import { usesIn } from "./uses.ts";

test("a ConfigMap's binary key serves a volume, and not a variable", () => {
  const source = { data: {}, binaryData: { a: "//4=" } };
  const uses = usesIn({
    containers: [{ env: [{ valueFrom: { configMapKeyRef: { name: "conf", key: "a" } } }] }],
    volumes: [{ configMap: { name: "conf", items: [{ key: "a" }] } }],
  });
  expect(uses.map((use) => lackIn({ use, source }))).toEqual([
    'the key "a" of ConfigMap conf is only in binaryData',
    undefined,
  ]);
});
