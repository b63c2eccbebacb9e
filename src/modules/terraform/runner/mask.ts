import * as z from "zod";
import { tryParseJson } from "../../../formats/json.ts";
import { formsOf, passwordsIn, replaceForms } from "../../../formats/redaction.ts";
import type { Environment } from "../../../net/proxy.ts";
import type { Source } from "../protocol/order.ts";

/** Anything shorter would be found in ordinary words, and hides nothing. */
const SHORTEST = 4;

const Key = z.union([z.string(), z.number()]);
/** An attribute's name, or an index with its type. */
const Step = z.object({
  value: z.union([Key, z.object({ value: Key }).transform(({ value }) => value)]),
});
/** How a state holds an attribute that may be of any type. */
const Typed = z.strictObject({
  value: z.unknown(),
  type: z.union([z.enum(["string", "number", "bool"]), z.array(z.unknown())]),
});
const Instance = z.object({
  attributes: z.record(z.string(), z.unknown()).default({}),
  sensitive_attributes: z.array(z.array(Step).catch([])).catch([]),
});
const State = z.object({
  outputs: z
    .record(z.string(), z.object({ value: z.unknown(), sensitive: z.boolean().optional() }))
    .default({}),
  resources: z.array(z.object({ instances: z.array(Instance) })).default([]),
});

/** Takes known secrets out of text, also where they have been encoded or broken into lines. */
export class Mask {
  private readonly forms = new Set<string>();

  add(secrets: readonly string[]): void {
    for (const secret of secrets) {
      const pieces = [
        secret,
        ...secret.split("\n"),
        ...stringsIn(tryParseJson(secret)),
        ...passwordsIn(secret),
      ].map((piece) => piece.trim());
      for (const piece of [secret, ...pieces].filter(({ length }) => length >= SHORTEST)) {
        for (const form of formsOf(piece)) this.forms.add(form);
      }
    }
  }

  /** Git quotes its URL, whose query may be a signature, and any program may quote its proxy's. */
  addAddresses(source: Source, env: Environment): void {
    const url = "git" in source ? source.git.url : "";
    const proxies = Object.entries(env).filter(([name]) => /_proxy$/i.test(name));
    const addresses = [url, ...proxies.map(([, address = ""]) => address)];
    this.add([...addresses.flatMap(passwordsIn), url.replace(/^[^?]*\??/, "")]);
  }

  /** Adds what a state marks as sensitive. */
  addState(state: Buffer): void {
    const { outputs = {}, resources = [] } =
      State.safeParse(tryParseJson(state.toString())).data ?? {};
    const marked = resources.flatMap(({ instances }) =>
      instances.flatMap(({ attributes, sensitive_attributes: paths }) =>
        paths
          .filter((path) => path.length > 0)
          .map((path) => path.reduce<unknown>((at, step) => memberOf(at, step.value), attributes)),
      ),
    );
    const sensitive = Object.values(outputs).filter((output) => output.sensitive);
    this.add(stringsIn([marked, sensitive.map(({ value }) => value)]));
  }

  readonly apply = (text: string): string => replaceForms(text, this.forms, "(sensitive)");
}

function memberOf(holder: unknown, key: string | number): unknown {
  if (typeof holder !== "object" || holder === null) return undefined;
  const member: unknown = Object.getOwnPropertyDescriptor(holder, key)?.value;
  return Typed.safeParse(member).data?.value ?? member;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
