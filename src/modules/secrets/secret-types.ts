import { isJsonObject, tryParseJson } from "../../formats/json.ts";
import type { Value } from "./template/value.ts";

interface TypeRule {
  /** Keys that the server will not let go of. */
  readonly required: readonly string[];
  /** What is wrong with a required key's value, if anything. */
  check?(value: Value): string | undefined;
}

const mustBeJson = (value: Value): string | undefined =>
  typeof value === "string" && isJsonObject(tryParseJson(value))
    ? undefined
    : "must be a JSON object. Double its literal braces, and quote values with |json.";

const RULES: ReadonlyMap<string | undefined, TypeRule> = new Map<string, TypeRule>([
  ["kubernetes.io/tls", { required: ["tls.crt", "tls.key"] }],
  ["kubernetes.io/basic-auth", { required: ["username", "password"] }],
  ["kubernetes.io/dockercfg", { required: [".dockercfg"], check: mustBeJson }],
  ["kubernetes.io/dockerconfigjson", { required: [".dockerconfigjson"], check: mustBeJson }],
  [
    "kubernetes.io/ssh-auth",
    {
      required: ["ssh-privatekey"],
      check: (value) => (value.length > 0 ? undefined : "cannot be empty."),
    },
  ],
]);

/** Checked here because the server's own refusal can quote the value. */
export function typeFault(type: string | undefined, key: string, value: Value): string | undefined {
  const rule = RULES.get(type);
  const fault = rule?.required.includes(key) ? rule.check?.(value) : undefined;
  return fault && `in a Secret of type ${type}, this key ${fault}`;
}

/** Whether the server would refuse a Secret that loses this key and keeps the remaining ones. */
export function isRequired(type: string | undefined, key: string, remaining: string[]): boolean {
  const required = RULES.get(type)?.required ?? [];
  const oneIsEnough = type === "kubernetes.io/basic-auth";
  if (oneIsEnough && required.some((other) => remaining.includes(other))) return false;
  return required.includes(key);
}
