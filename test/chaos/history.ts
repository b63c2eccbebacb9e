import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** What was done to the system, in order, with the operators' logs in between. */
export class History {
  entries = [];
  /** How often each kind of fault has struck. One that lay in wait and met no request is not counted. */
  faults = new Map();
  changes = 0;

  get faultCount() {
    return [...this.faults.values()].reduce((sum, count) => sum + count, 0);
  }

  change(text) {
    this.changes++;
    this.note("user", text);
  }

  fault(name, detail = "") {
    this.faults.set(name, (this.faults.get(name) ?? 0) + 1);
    this.note("fault", `${name} ${detail}`);
  }

  note(who, text) {
    this.entries.push({ who, line: `${new Date().toISOString().slice(11, 23)} ${who}: ${text}` });
  }

  /** The changes and the faults alone. */
  story() {
    const told = this.entries.filter(({ who }) => !who.startsWith("replica"));
    return told.map(({ line }) => line).join("\n");
  }

  save(path) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.entries.map(({ line }) => `${line}\n`).join(""));
  }
}
