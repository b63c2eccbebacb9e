import { expect, test } from "vitest";
import { passwordsIn, redact } from "./redaction.ts";

test.each(["p4ss?>w~rd!", "p4ss?>w~rd!1", "p4ss?>w~rd!12"])(
  "%s goes from base64 wherever it begins, but for the digits that it shares",
  (secret) => {
    for (const before of ["", "a", "ab"]) {
      for (const encoding of ["base64", "base64url"] as const) {
        const text = Buffer.from(`${before}${secret}z`).toString(encoding);
        expect(redact(text, [secret])).toMatch(/^.{0,3}….{0,3}=*$/);
      }
    }
  },
);

test("a secret within another leaves no part of the longer, and an empty one masks nothing", () => {
  expect(redact("saw key-and-more", ["key", "key-and-more", ""])).toBe("saw …");
});

test.each([
  ["postgres://me:p%40ss@db/shop", ["p%40ss", "p@ss"]],
  ["me:100%@proxy:3128", ["100%", "100%"]],
  ["https://host:8443/a@b", []],
  ["git@host:repository.git", []],
])("the password in %s", (url, passwords) => {
  expect(passwordsIn(url)).toEqual(passwords);
});
