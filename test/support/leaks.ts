import { randomBytes } from "node:crypto";

/** So much of a value in a row is a leak. A multiple of three, so that base64 has no ragged end. */
const PIECE = 12;

/** Knows which values are secret, and finds any piece of one. It has none of Chandler's code. */
export class Scanner {
  /** What each needle would give away. */
  needles = new Map();

  /** A new value. Every piece of it has a character that JSON, a URL or both would escape. */
  mark(label) {
    const random = () => randomBytes(5).toString("hex");
    return this.watch(label, `${random()}"&+/${random()}`);
  }

  /** Pieces begin at every offset, so one of them is aligned wherever base64 has put the value. */
  watch(label, value) {
    const bytes = Buffer.from(value);
    if (bytes.length < PIECE) throw new Error(`${label} is too short to be told from chance`);
    for (let at = 0; at + PIECE <= bytes.length; at++) {
      const piece = bytes.subarray(at, at + PIECE);
      for (const encoding of ["utf8", "hex", "base64", "base64url"])
        this.needles.set(piece.toString(encoding), label);
      this.needles.set(piece.toString("hex").toUpperCase(), label);
    }
    return value;
  }

  /** One line for each value that shows in each place. A place is text, or anything JSON can hold. */
  find(places) {
    const leaks = new Map();
    for (const [place, content] of Object.entries(places)) {
      const written = typeof content === "string" ? content : JSON.stringify(content);
      for (const text of new Set([written, unescaped(written)])) {
        for (const [needle, label] of this.needles) {
          const at = text.indexOf(needle);
          if (at < 0) continue;
          leaks.set(`${label} in ${place}`, text.slice(Math.max(0, at - 150), at + 30));
        }
      }
    }
    return [...leaks].map(([leak, around]) => `${leak}: ${around}`);
  }
}

/** Undoes JSON's and URLs' escapes however they are nested, and the breaking of lines. */
function unescaped(text) {
  const character = (_, code) => String.fromCharCode(Number.parseInt(code, 16));
  const next = text
    .replace(/\\+u([0-9a-f]{4})/gi, character)
    .replace(/%([0-9a-f]{2})/gi, character)
    .replace(/\\+n|\\|\s/g, "");
  return next === text ? text : unescaped(next);
}

/** The ways in which a careless service or module might quote a value. */
export const QUOTINGS = {
  plain: (value) => value,
  JSON: (value) => JSON.stringify(value),
  "Go's JSON": (value) => JSON.stringify(value).replaceAll("&", "\\u0026"),
  URL: (value) => encodeURIComponent(value),
  hex: (value) => Buffer.from(value).toString("hex"),
  base64: (value) => btoa(value),
  "base64 after one byte": (value) => btoa(`:${value}:`),
  "base64 after two bytes": (value) => btoa(`u:${value}:`),
};

/** A namespace's objects, less what is there to hold values: Secrets' data, and what users wrote. */
export async function onShow(ns, resources) {
  const places = {};
  for (const { group, version, plural } of resources) {
    const root = group ? `/apis/${group}/${version}` : `/api/${version}`;
    const { items } = await ns.cluster.call("GET", `${root}/namespaces/${ns.name}/${plural}`);
    for (const item of items) {
      const isUsers = group.includes(".") && !group.endsWith(".k8s.io");
      const hidden = plural === "secrets" ? "data" : isUsers && "spec";
      places[`${plural}/${item.metadata.name}`] = { ...item, [hidden]: undefined };
    }
  }
  return places;
}
