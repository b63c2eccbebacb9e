import { execFileSync } from "node:child_process";

/** The id and the parent's id of each process that lives. */
export function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" });
  const rows = table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent]) => [Number(pid), Number(parent)]);
}
