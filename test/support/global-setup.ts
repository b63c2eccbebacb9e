import { ensureToolchain } from "../../src/dev/toolchain.ts";

export default async function setUp(project) {
  project.provide("toolchain", await ensureToolchain(process.env, console.error));
}
