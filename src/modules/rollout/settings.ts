import { type Setting, Switch, seconds } from "../../runtime/setting.ts";

export const ROLLOUT_SETTINGS = {
  settle: {
    key: "rolloutSettleSeconds",
    argument: "seconds",
    description: "How long data must be left alone before a workload is rolled for it. Default: 3",
    schema: seconds(1, 3600).default(3),
  },
  reloader: {
    key: "reloaderAnnotations",
    description:
      "Also roll workloads by Reloader's annotations. Stop Reloader first. Default: false",
    schema: Switch.default(false),
  },
} satisfies Record<string, Setting<unknown>>;
