import { writeYaml } from "../../src/formats/yaml-output.ts";
import { MODULES } from "../../src/operator/modules.ts";
import { VERSION } from "../../src/operator/version.ts";
import type { Module } from "../../src/runtime/module.ts";

/** Contents by path. */
export type Files = Readonly<Record<string, string>>;

export const NOTICE = 'Written by "make generate". Do not edit.';
export const SUMMARY = "Supplies applications with backing services and the Secrets they want";
/** What "make docker-build" calls it. A release gives its own. */
export const IMAGE = `${process.env.CHANDLER_IMAGE_REPOSITORY ?? "chandler"}:${VERSION}`;
export const USUAL_MODULES: readonly Module[] = MODULES.filter(({ isOptIn }) => !isOptIn);

export function yaml(objects: readonly object[]): string {
  return `# ${NOTICE}\n${writeYaml(objects)}`;
}

export function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
