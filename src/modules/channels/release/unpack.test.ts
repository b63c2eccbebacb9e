import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { tarball } from "../../../../test/support/channels.ts";
import { unpack } from "./unpack.ts";

const YAML = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  é: |\n    b\n";
const MAP = { kind: "ConfigMap", apiVersion: "v1", data: { é: "b\n" }, metadata: { name: "a" } };
const read = (content, path) => unpack({ name: "a.yaml", bytes: Buffer.from(content), path });

test.each([
  ["JSON", JSON.stringify(MAP)],
  ["a List", JSON.stringify({ apiVersion: "v1", kind: "List", items: [MAP] })],
  ["a BOM, CRLF and empty documents", `\ufeff---\n---\n${YAML}---\n`.replaceAll("\n", "\r\n")],
  ["UTF-16", Buffer.from(`\ufeff${YAML}`, "utf16le")],
  ["gzip", gzipSync(YAML)],
  ["a plain tar", tarball({ "x/a.YML": YAML, "README.md": "# Read me" }, [])],
])("%s is the same release", async (_, content) => {
  expect((await read(content)).digest).toBe((await read(YAML)).digest);
});

test("an integer past 2^53 stays exact", async () => {
  const { items } = await read(`${YAML}size: 9223372036854775807\n`);
  expect(items[0].json).toContain('"size":9223372036854775807');
});

test.each([
  ["# nothing\n", undefined, "no Kubernetes object"],
  [YAML, "deploy", "Unset path"],
  [tarball({ "deployed/a.yaml": YAML }), "deploy", 'It has "deployed/a.yaml"'],
  [YAML.replace("name: a", "name: ../a"), undefined, "a.yaml:4"],
  [YAML.replace("name: a", "name: a\n  namespace: 1"), undefined, "cannot name a namespace"],
  ["apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", undefined, "kustomize"],
  [JSON.stringify(MAP).repeat(2001), undefined, "over 2000 objects"],
])("a bad release is refused (%#)", async (content, path, message) => {
  await expect(read(content, path)).rejects.toThrow(message);
});
