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
    [secret("db"), ["uri"]],
    [secret("ca", "platform"), ["ca.crt"]],
    [{ ...secret("settings"), kind: "ConfigMap" }, ["host"]],
  ];
  expect(record(reads)).toBe("db:uri,platform/ca:ca.crt");
  expect(record(reads, "db:password,old:a")).toBe("db:password:uri,old:a,platform/ca:ca.crt");
  expect(record(reads, undefined, "old:a")).toBe("old:a,db:uri,platform/ca:ca.crt");
});

test("a long record names only the sources, which then stand for every key", () => {
  const keys = Array.from({ length: 1000 }, (_, n) => `key${n}`);
  expect(record([[secret("db"), keys]])).toBe("db");
  expect(record([[secret("db"), ["uri"]]], "db")).toBe("db");
});

test("only the latest 20 former sources are kept", () => {
  const former = Array.from({ length: 22 }, (_, n) => `old${n}:a`);
  expect(record([[secret("db"), ["a"]]], ["db:a", ...former].join())).toBe(
    ["db:a", ...former.slice(2)].join(),
  );
});
