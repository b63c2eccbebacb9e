// Builds the package when npm packs it, or installs it from git.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// For a global install, npm neglects to fetch what the build needs.
if (!existsSync("node_modules/esbuild")) {
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--no-global"];
  execFileSync("npm", ["ci", ...flags, "--prefix", "."], { stdio: "inherit" });
}
await import("./build.mjs");
