import { unescape as unescapeUrl } from "node:querystring";
import { percentEncode } from "./percent-encoding.ts";

/** A shorter piece of base64 or hex would be found by chance. */
const SHORTEST_ENCODED = 6;
/** A value may have megabytes, and is then kept in only the usual forms. */
const LONGEST_IN_EVERY_FORM = 16 * 1024;

/** The ways in which somebody else's message may quote a secret. */
export function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const quoted = JSON.stringify(secret).slice(1, -1);
  // Go's JSON escapes these three, and HCL doubles the sign that would begin a template.
  const inGo = quoted.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const inHcl = quoted.replace(/([$%])\{/g, "$1$1{");
  const inUrl = [
    encodeURIComponent(bytes.toString()),
    new URLSearchParams({ "": secret }).toString().slice(1),
  ];
  const base64 = bytes.toString("base64").replace(/=+$/, "");
  const usual = [secret, quoted, inGo, inHcl, ...inUrl, base64];
  if (bytes.length > LONGEST_IN_EVERY_FORM) return usual;

  const hex = bytes.toString("hex");
  const encoded = [
    percentEncode(bytes),
    hex,
    hex.toUpperCase(),
    // As the program base64 prints it.
    base64.replace(/.{76}(?=.)/g, "$&\n"),
    ...[...new Set([secret, quoted, inGo])].flatMap(withinBase64),
  ];
  return [...usual, ...encoded.filter(({ length }) => length >= SHORTEST_ENCODED)];
}

/** The password in a URL, as it is written and as it is meant. None if there is no such URL. */
export function passwordsIn(text: string): string[] {
  const [, password = ""] = /^(?:[-+.\w]+:\/\/)?[^\s/:@]*:([^\s/]+)@/.exec(text) ?? [];
  return password ? [password, unescapeUrl(password)] : [];
}

/** Longest first, or a short form would break up a long one and leave the rest of it on show. */
export function replaceForms(text: string, forms: Iterable<string>, word: string): string {
  const present = [...forms].filter((form) => form !== "" && text.includes(form));
  const longestFirst = present.sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, form) => rest.replaceAll(form, word), text);
}

/** A service's words, without the credentials that it was given. */
export function redact(words: string, secrets: readonly string[]): string {
  return replaceForms(words, secrets.flatMap(formsOf), "…");
}

/** Inside a longer text, such as `user:password`, it has one of three forms, less the digits that it shares. */
function withinBase64(secret: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    const own = (digits: string): string =>
      digits.slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    return [own(bytes.toString("base64")), own(bytes.toString("base64url"))];
  });
}
