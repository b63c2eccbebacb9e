import { expect, test } from "vitest";
import { lines } from "./lines.ts";

test.each([1, 2, 3, 100])(
  "chunks of %i bytes give whole lines, and no unfinished one",
  async (size) => {
    const bytes = Buffer.from("é😀\n日本\ncut sho");
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    const found = [];
    for await (const line of lines(chunks)) found.push(line);
    expect(found).toEqual(["é😀", "日本"]);
  },
);
