import { execFile, execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { executable } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { listen } from "../support/server.ts";

const MIB = 2 ** 20;
const HEAP_MIB = 256;
/** Buffers lie outside the heap. Linux holds a process to this, and other systems may not. */
const DATA_MIB = 1024;
const DEADLINE_MS = 60_000;

/** What a script says as it refuses. It fails the test by succeeding, crashing or being killed. */
async function refusalBy(script, args, cwd = undefined, variables = {}) {
  const capped = `ulimit -c 0; ulimit -d ${DATA_MIB * 1024} 2>/dev/null; exec "$@"`;
  const command = [process.execPath, `--max-old-space-size=${HEAP_MIB}`, script, ...args];
  const env = { HOME: "/nonexistent", ...variables };
  const options = { cwd, env, timeout: DEADLINE_MS, killSignal: "SIGKILL", maxBuffer: 64 * MIB };
  const { error, stderr } = await new Promise((done) => {
    execFile("/bin/sh", ["-c", capped, "sh", ...command], options, (error, _, stderr) =>
      done({ error, stderr }),
    );
  });
  expect({ code: error?.code, signal: error?.signal }).toEqual({ code: 1, signal: null });
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const object = (fields) => `apiVersion: v1\nkind: X\nmetadata: {name: a}\n${fields}\n`;

/** Its aliases expand to 350,000 values, which one document may have. */
const ALIASES = object(
  `a0: &a0 x\n${times(6, (n) => `a${n + 1}: &a${n + 1} [${times(8, () => `*a${n}`)}]`).join("\n")}`,
);

/** Five of these leave room for 50,000 more words and marks. */
const LINES = `lines: |+\n a${"\n".repeat(990_000)}`;

function secret(name, annotations, stringData = {}) {
  const metadata = { name, annotations: Object.fromEntries(annotations) };
  return JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata, stringData });
}

const template = (text, key = "A") => [`fancycrets.secretFormat.${key}`, text];
const source = (name, index = 0) => [`fancycrets.secretSource.${index}`, name];
const composing = (a, ...annotations) =>
  secret("db", [], { a }) + secret("web", [source("db"), ...annotations]);

describe("chandler render refuses", () => {
  test("a file that never ends", async () => {
    expect(await refusalBy(executable, ["render", "/dev/zero"])).toContain("over 64 MiB");
  });

  test.each([
    ["over 5000000 words", () => object(`s: [${"1,".repeat(6 * MIB)}]`)],
    ["over 5000000 words, marks and lines", () => `${LINES.repeat(5)}s: [${"1, ".repeat(30_000)}]`],
    ["over 100000 documents", () => "---\n".repeat(MIB)],
    ["over 4 MiB", () => object(`s: "${"x".repeat(12 * MIB)}"`)],
    ["over 200 levels", () => object(`s: ${"[".repeat(3 * MIB)}`)],
    ["over 1000000 values", () => `${ALIASES}---\n`.repeat(1000)],
    ["over 32 MiB", () => object(`a: &a ${"x".repeat(MIB)}\nb: [${times(5000, () => "*a")}]`)],
    ["Kubernetes' 1 MiB", () => composing("x".repeat(MIB + 1))],
    ["Kubernetes' 256 KiB", () => composing("x", template("x".repeat(MIB)))],
    ["100 sources", () => composing("x", ...times(101, (n) => source("db", n)), template("{a}"))],
    ["over the 1 MiB", () => composing("x", template("{a:>4000000000}"))],
    ["too much work", () => composing("𝟶".repeat(MIB / 4), template("{@name:{a}}".repeat(99)))],
    [
      "over 100 levels",
      () => composing("x", ...times(2000, (n) => template(`{K${n + 1}}`, `K${n}`))),
    ],
    [
      "over 128 MiB",
      () => times(3000, (n) => secret(`s${n}`, [template("{@name:>1000000}")])).join(""),
    ],
  ])("what is %s", async (message, make) => {
    const cwd = scratch({ "a.yaml": make() });
    expect(await refusalBy(executable, ["render", "a.yaml"], cwd)).toContain(message);
  });
});

test("a settings file over 1 MiB is refused", async () => {
  const cwd = scratch({ "c.toml": `${"a.".repeat(2 * MIB)}a = 1` });
  const refusal = await refusalBy(executable, ["manifests"], cwd, { CHANDLER_CONFIG: "c.toml" });
  expect(refusal).toContain("over 1 MiB");
});

describe("a release channel", () => {
  const reader = join(scratch({}, afterAll), "read-download.mjs");
  beforeAll(() => {
    execFileSync(process.execPath, ["scripts/build.mjs", "test/support/read-download.ts", reader]);
  });

  function entry(fields, content = "") {
    const header = new Header({ type: "File", size: content.length, ...fields });
    header.encode();
    const padded = Buffer.alloc(Math.ceil(content.length / 512) * 512);
    padded.write(content);
    return Buffer.concat([header.block, padded]);
  }
  const tar = (entries) => [Buffer.concat([...entries, Buffer.alloc(1024)])];
  const links = (count) =>
    times(count, (n) => entry({ path: `link${n}`, type: "Link", linkpath: "0.yaml" }));
  const files = (count, content) => times(count, (n) => entry({ path: `${n}.yaml` }, content));

  function* endless() {
    for (;;) yield Buffer.alloc(MIB);
  }

  test.each([
    ["release", "reply is over", endless],
    ["release", "over 128 MiB", () => Array(4000).fill(gzipSync(Buffer.alloc(MIB)))],
    ["release", "over 20000 entries", () => tar([...files(10_000), ...links(10_001)])],
    ["release", "32 MiB of manifests", () => Array(33).fill(gzipSync("#".repeat(MIB)))],
    ["release", "over 2000 objects", () => tar(files(10_000, object("")))],
    ["release", "over 1000000 values", () => tar(files(1000, ALIASES))],
    ["release", "over 128 MiB of heap", () => [object(`s: [${"1,".repeat(MIB)}]`)]],
    ["release", "object is over 3 MiB", () => [object(`s: ${"x".repeat(3 * MIB)}`)]],
    ["index", "reply is over", endless],
    ["index", "over 20000 values", () => [`${ALIASES}---\n`.repeat(500)]],
    ["index", "not valid YAML", () => [`a: [${",".repeat(250_000)}]`]],
  ])("refuses the %s of which it says %j", async (what, message, make) => {
    const url = await listen(createServer((_, reply) => Readable.from(make()).pipe(reply)));
    expect(await refusalBy(reader, [what, url])).toContain(message);
  });

  test("reads a stream of JSON objects of 31 MiB within the default heap", async () => {
    // The quotation mark makes each character take two bytes in memory.
    const padded = `{"apiVersion": "v1", "kind": "X", "metadata": {"name": "’"}${" ".repeat(MIB / 4)}}`;
    const url = await listen(createServer((_, reply) => reply.end(padded.repeat(124))));
    const { stderr } = await promisify(execFile)(process.execPath, [reader, "release", url]);
    expect(stderr).toBe("");
  });
});
