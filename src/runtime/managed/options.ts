import * as z from "zod";
import { listOf, NamespaceName, type Setting, type Settings, seconds, Text } from "../setting.ts";

/** Settings that apply to every kind that manages an external resource. */
export const MANAGED_SETTINGS = {
  clusterName: {
    key: "clusterName",
    argument: "name",
    description:
      "Put in the names of external resources, to tell apart clusters that share an account. Default: none",
    schema: Text.regex(/^[-.\w]{1,63}$/, 'expected letters, digits, "-", "_" and "."').optional(),
  },
  deletionPolicy: {
    key: "deletionPolicy",
    argument: "policy",
    description:
      "Delete or Retain: for an external resource that an object without spec.deletionPolicy created, except in the postgres module. Default: Delete",
    schema: Text.toLowerCase()
      .pipe(z.enum(["delete", "retain"], "expected Delete or Retain"))
      .default("delete"),
  },
  adoptNamespaces: {
    key: "adoptNamespaces",
    argument: "a,b",
    description:
      "Namespaces that may use spec.adopt with the operator's own credentials. Default: none",
    schema: listOf(z.literal("*").or(NamespaceName)).default([]),
  },
  driftSeconds: {
    key: "driftSeconds",
    argument: "seconds",
    description: "How often each external resource is checked. Default: 300",
    schema: seconds(1, 86_400).default(300),
  },
  listLagSeconds: {
    key: "listLagSeconds",
    argument: "seconds",
    description:
      "How long a service may take to list what it has created. Too low a value can create twice. Default: 30",
    schema: seconds(1, 3600).default(30),
  },
} satisfies Record<string, Setting<unknown>>;

export interface ManagedOptions {
  readonly clusterName: string | undefined;
  readonly retainsByDefault: boolean;
  readonly adoptNamespaces: readonly string[];
  readonly pollIntervalMs: number;
  readonly creationGracePeriodMs: number;
}

export function managedOptionsFrom(settings: Settings): ManagedOptions {
  return {
    clusterName: settings.get(MANAGED_SETTINGS.clusterName),
    retainsByDefault: settings.get(MANAGED_SETTINGS.deletionPolicy) === "retain",
    adoptNamespaces: settings.get(MANAGED_SETTINGS.adoptNamespaces),
    pollIntervalMs: settings.get(MANAGED_SETTINGS.driftSeconds) * 1000,
    creationGracePeriodMs: settings.get(MANAGED_SETTINGS.listLagSeconds) * 1000,
  };
}
