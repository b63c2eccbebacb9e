import * as z from "zod";
import type { Setting } from "../../src/runtime/setting.ts";

export const QUEUES_URL: Setting<string | undefined> = {
  key: "queuesUrl",
  argument: "url",
  description: "The address of the queue service. Default: none",
  schema: z.url({ protocol: /^https?$/ }).optional(),
};
