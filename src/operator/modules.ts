import { secrets } from "../modules/secrets/module.ts";
import type { Module } from "../runtime/module.ts";

export const MODULES: readonly Module[] = [secrets];

export function modulesNamed(names: readonly string[]): Module[] {
  return MODULES.filter(({ name }) => names.includes(name));
}
