import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder with these files, for the length of a test. A file that starts with #! can be run. */
export function scratch(files = {}, whenDone = onTestFinished) {
  const directory = mkdtempSync(join(tmpdir(), "chandler-test-"));
  whenDone(() => rmSync(directory, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
  return directory;
}
