// The CLI's JSON stream has ids, outputs and lines of the variables file in it. Only this is kept.
import * as z from "zod";
import { tryParseJson } from "../../../formats/json.ts";

const Subject = z.object({ resource: z.object({ addr: z.string() }), action: z.string() });

const Diagnostic = z.object({
  severity: z.string(),
  summary: z.string(),
  detail: z.string().default(""),
  address: z.string().optional(),
  range: z.object({ filename: z.string(), start: z.object({ line: z.number() }) }).optional(),
});
export type Diagnostic = z.infer<typeof Diagnostic>;

const Message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("diagnostic"), diagnostic: Diagnostic }),
  z.object({ type: z.literal("planned_change"), change: Subject }),
  z.object({ type: z.enum(["apply_start", "apply_complete", "apply_errored"]), hook: Subject }),
  z.object({
    type: z.literal("change_summary"),
    changes: z.object({ add: z.int(), change: z.int(), remove: z.int(), operation: z.string() }),
  }),
]);
export type Message = z.infer<typeof Message>;

const Version = z.object({
  type: z.literal("version"),
  tofu: z.string().optional(),
  terraform: z.string().optional(),
});
export type Version = z.infer<typeof Version>;

const Line = Message.or(Version);

const PROGRESS = { apply_start: "started", apply_complete: "done", apply_errored: "failed" };

export function messageIn(line: string): Message | Version | undefined {
  return Line.safeParse(tryParseJson(line)).data;
}

export function wordsFor(message: Message): string {
  switch (message.type) {
    case "diagnostic":
      return `${message.diagnostic.severity}: ${describeDiagnostic(message.diagnostic)}`;
    case "planned_change":
      return `${message.change.resource.addr}: plan to ${message.change.action}`;
    case "change_summary": {
      const { operation, add, change, remove } = message.changes;
      return `${operation}: add ${add}, change ${change}, destroy ${remove}`;
    }
    default:
      return `${message.hook.resource.addr}: ${message.hook.action} ${PROGRESS[message.type]}`;
  }
}

export function describeDiagnostic({ summary, detail, address, range }: Diagnostic): string {
  const place = [range && `${range.filename}:${range.start.line}`, address]
    .filter(Boolean)
    .join(", ");
  return `${summary}${place ? ` (${place})` : ""}${detail ? `: ${detail}` : "."}`;
}
