import { execFile } from "node:child_process";
import { resolve } from "node:path";

export const executable = resolve("dist/chandler.js");

/** Runs the built command to its end, with none of the user's environment or home. */
export function chandler(args, { input = "", env = {}, cwd = undefined } = {}) {
  return new Promise((done) => {
    const options = { cwd, env: { HOME: "/nonexistent", ...env }, maxBuffer: 2 ** 26 };
    const child = execFile(process.execPath, [executable, ...args], options, (_, stdout, stderr) =>
      done({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}
