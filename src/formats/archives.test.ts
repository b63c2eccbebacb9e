import { execFileSync } from "node:child_process";
import { linkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { readArchive } from "./archives.ts";

const LIMITS = { unpackedBytes: 2 ** 20, entries: 20 };
const LONG = `${"deep/".repeat(30)}é.tf`;

const tar = (cwd, ...args) =>
  execFileSync("tar", ["-cf", "-", ...args], { cwd, maxBuffer: 2 ** 24, stdio: "pipe" });
const listing = async (bytes) =>
  (await readArchive(bytes, LIMITS))
    .map(({ path, content, isLink }) => `${path}${isLink ? " ->" : ":"} ${content}`)
    .sort();

/** A zip, as git writes one. */
function zip(files) {
  const cwd = scratch(files);
  const git = (...args) =>
    execFileSync("git", args, { cwd, env: { PATH: process.env.PATH }, stdio: "pipe" });
  git("init");
  git("add", ".");
  return git("archive", "--format=zip", git("write-tree").toString().trim());
}

test("a tar, a tar.gz and a zip give their files, without what macOS adds", async () => {
  const files = { "a.tf": "one", [LONG]: "two", "._a.tf": "fork", "__MACOSX/a.tf": "fork" };
  const bytes = tar(scratch(files), ...Object.keys(files));
  const expected = ["a.tf: one", `${LONG}: two`];
  expect([await listing(bytes), await listing(gzipSync(bytes))]).toEqual([expected, expected]);
  expect(await listing(zip({ "b/a.tf": "one", "._a.tf": "fork" }))).toEqual(["b/a.tf: one"]);
});

test("links are kept as what they are", async () => {
  const root = scratch({ a: "one" });
  symlinkSync("a", join(root, "soft"));
  linkSync(join(root, "a"), join(root, "hard"));
  expect(await listing(tar(root, "a", "hard", "soft"))).toEqual([
    "a: one",
    "hard: one",
    "soft -> a",
  ]);
});

test.each([
  ["a web page", () => Buffer.from("<!doctype html>"), "looks like a web page"],
  ["nothing", () => Buffer.alloc(0), "not a tar"],
  [
    "a cut between entries",
    () => tar(scratch({ a: "1", b: "2" }), "a", "b").subarray(0, 1024),
    "damaged",
  ],
  ["a cut gzip", () => gzipSync(tar(scratch({ a: "1" }), "a")).subarray(0, 40), "damaged"],
  ["a cut zip", () => zip({ a: "1" }).subarray(0, 60), "damaged"],
  [
    "a path that leads out",
    () => tar(join(scratch({ a: "1", "in/b": "" }), "in"), "-P", "../a"),
    "leads out",
  ],
  ["a gzip bomb", () => gzipSync(Buffer.alloc(2 ** 26)), "over 1 MiB"],
  ["a zip bomb", () => zip({ a: "0".repeat(2 ** 21) }), "over 1 MiB"],
  [
    "too many entries",
    () =>
      tar(scratch(Object.fromEntries(Array.from({ length: 21 }, (_, name) => [name, ""]))), "."),
    "over 20 entries",
  ],
])("%s is refused", async (_, make, message) => {
  await expect(readArchive(make(), LIMITS)).rejects.toThrow(message);
});
