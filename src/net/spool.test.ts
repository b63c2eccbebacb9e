import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { seed } from "../../test/support/seed.ts";
import { Spool } from "./spool.ts";

function temporaryFilesIn(directory) {
  vi.stubEnv("TMPDIR", directory);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("whatever is appended reads back, in parts and whole, from memory or from disk", () => {
  const property = fc.property(fc.array(fc.nat(50_000)), (sizes) => {
    const spool = new Spool();
    const parts = sizes.map((size) => randomBytes(size));
    const extents = parts.map((part) => spool.append(part));
    expect(extents.every((extent, index) => spool.read(extent).equals(parts[index]))).toBe(true);
    expect(Buffer.concat([...spool.chunks()]).equals(Buffer.concat(parts))).toBe(true);
    spool.close();
  });
  fc.assert(property, { seed });
});

test.runIf(process.platform === "linux")(
  "its file has no name and no plain text, and goes on close",
  () => {
    const directory = scratch({});
    temporaryFilesIn(directory);
    const isInDirectory = (link) => {
      try {
        return readlinkSync(link).startsWith(directory);
      } catch {
        return false;
      }
    };
    const open = () =>
      readdirSync("/proc/self/fd")
        .map((fd) => `/proc/self/fd/${fd}`)
        .filter(isInDirectory);
    const spool = new Spool();
    spool.append(Buffer.from("password".repeat(10_000)));
    const stored = readFileSync(open()[0]);
    expect([readdirSync(directory), stored.length, stored.includes("password")]).toEqual([
      [],
      80_000,
      false,
    ]);
    spool.close();
    expect(open()).toEqual([]);
  },
);

test("only what does not fit in memory needs a temporary directory", () => {
  temporaryFilesIn("/nonexistent");
  const bytes = Buffer.alloc(2 ** 20);
  expect(new Spool(() => true).append(bytes).size).toBe(bytes.length);
  expect(() => new Spool().append(bytes)).toThrow(/cannot write to \/nonexistent.*set TMPDIR/);
});

describe("garbage that V8 would leave", () => {
  const MIB = 2 ** 20;

  /** Whether a Buffer that nothing refers to is gone after the work. */
  async function isCollected(mib, work) {
    const garbage = new WeakRef(Buffer.alloc(mib * MIB));
    // A WeakRef holds its target until the end of the turn in which it was made.
    await setImmediate();
    work();
    return garbage.deref() === undefined;
  }

  test("is collected as a large spool is written", async () => {
    expect(await isCollected(40, () => new Spool().append(Buffer.alloc(MIB)))).toBe(true);
  });

  test("is collected as a large spool is read, unless there is little of it", async () => {
    const spool = new Spool();
    const extent = spool.append(Buffer.alloc(MIB / 2));
    const read = () => [spool.read(extent), spool.read(extent)];
    expect(await isCollected(40, read)).toBe(true);
    expect(await isCollected(1, read)).toBe(false);
  });
});
