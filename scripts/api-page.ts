import type * as z from "zod";
import { apiVersionOf } from "../src/kube/kind.ts";
import { openApiSchema } from "../src/runtime/resource/crd.ts";
import type { CustomKind } from "../src/runtime/resource/definition.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/** The reference of every kind. Kinds that share a schema share its table. */
export function apiPage(kinds: readonly CustomKind[]): string {
  const index = kinds.map((kind) => {
    const names = [kind.plural, ...kind.shortNames].join(", ");
    return `| ${kind.kind} | \`${apiVersionOf(kind)}\` | ${names} |`;
  });
  const header = "| Kind | apiVersion | Names for kubectl |\n|---|---|---|";
  return [
    "# API reference",
    [header, ...index].join("\n"),
    ...sections(kinds, "spec"),
    ...sections(kinds, "status"),
  ]
    .join("\n\n")
    .concat("\n");
}

function sections(kinds: readonly CustomKind[], part: "spec" | "status"): string[] {
  return [...new Set(kinds.map((kind) => kind[part]))].map((schema) => {
    const users = kinds.filter((kind) => kind[part] === schema).map(({ kind }) => kind);
    const title = `## The ${part} of ${users.length === kinds.length ? "every kind" : users.join(", ")}`;
    return [
      `${title}\n\n| Field | Type | Meaning |\n|---|---|---|`,
      ...rows(openApiSchema(schema), ""),
    ].join("\n");
  });
}

function rows({ properties = {}, required = [] }: Schema, prefix: string): string[] {
  return Object.entries(properties).flatMap(([name, field]) => {
    if (typeof field === "boolean") return [];
    if (field.properties && !field.description) return rows(field, `${prefix}${name}.`);

    const choices = field.enum?.map((choice) => (choice === "" ? '""' : choice)).join(" or ");
    const type = `${choices ?? field.type}${required.includes(name) ? ", required" : ""}`;
    const meaning = field.description?.replace(/[\\<]/g, "\\$&") ?? "";
    const [item] = [field.items].flat();
    const inner =
      typeof item === "object" && name !== "conditions" ? rows(item, `${prefix}${name}[].`) : [];
    return [
      `| \`${prefix}${name}\` | ${type} | ${meaning} |`,
      ...inner,
      ...rows(field, `${prefix}${name}.`),
    ];
  });
}
