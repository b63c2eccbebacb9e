import { expect, test } from "vitest";
import { createLogger } from "./log.ts";

test("text logs are one readable line each, whatever the fields hold", () => {
  const lines = [];
  const log = createLogger({ level: "info", format: "text", colour: false }, (line) =>
    lines.push(line),
  );
  log.debug({}, "Hidden");
  log.child({ name: "web" }).warn({ error: "two words\n\x1b[2J" }, "Failed");
  expect(lines.map((line) => line.slice(9))).toEqual([
    "WARN  Failed name=web error=[two words\\n\\u001b[2J]\n",
  ]);
});
