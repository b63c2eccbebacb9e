import { expect, test } from "vitest";
import { inputRecord } from "./input-record.ts";

const secret = (name, namespace = "shop") => ({ kind: "Secret", namespace, name });

function record(reads, stored, remembered) {
  const annotations = stored === undefined ? {} : { "chandler.dev/composed-from": stored };
  const node = {
    object: { ...secret("app"), annotations },
    spec: { references: reads.map(([source]) => source) },
  };
  const inputs = new Map(reads.map(([source, keys]) => [source, new Set(keys)]));
  return inputRecord(node, { inputs }, remembered);
}

test("the record names the keys that were read from Secrets, and keeps the earlier ones", () => {
  const reads = [
    [secret("db"), ["uri=A"]],
    [secret("ca", "platform"), ["ca.crt=B"]],
    [{ ...secret("settings"), kind: "ConfigMap" }, ["host=A"]],
  ];
  const present = "db:uri=A,platform/ca:ca.crt=B";
  expect(record(reads)).toBe(present);
  expect(record(reads, "db:pw=A,old:a=A")).toBe("old:a=A,db:pw=A:uri=A,platform/ca:ca.crt=B");
  expect(record(reads, undefined, "old:a=A")).toBe(`old:a=A,${present}`);
  expect(record(reads, "", "old:a=A")).toBe(present);
});

test("a long record names only the sources, which then stand for every key", () => {
  const uses = Array.from({ length: 1000 }, (_, n) => `key${n}=KEY`);
  expect(record([[secret("db"), uses]])).toBe("db");
  expect(record([[secret("db"), ["uri=A"]]], "db")).toBe("db");
});

test("of the former sources, the 20 that were dropped last are kept", () => {
  const use = (name) => [secret(name), ["a=A"]];
  let stored = "";
  for (let n = 0; n < 25; n++) stored = record([use("db"), use(`settings${n}`)], stored);
  const sources = record([use("next"), use("settings24")], stored).split(",");
  expect(sources).toHaveLength(22);
  expect(sources).toContain("db:a=A");
});
