import { execFileSync } from "node:child_process";
import { scratch } from "./scratch.ts";

/** A zip, as git writes one. */
export function zipped(files) {
  const cwd = scratch(files);
  const git = (...args) =>
    execFileSync("git", args, { cwd, env: { PATH: process.env.PATH }, stdio: "pipe" });
  git("init");
  git("add", ".");
  return git("archive", "--format=zip", git("write-tree").toString().trim());
}
