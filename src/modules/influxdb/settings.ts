import { type Setting, Switch } from "../../runtime/setting.ts";

export const OPEN_SECRETS: Setting<boolean> = {
  key: "influxdbOpenSecrets",
  description:
    "Let an InfluxDB Config use a Secret of any namespace with no grant. Its author can then " +
    'obtain the key "token" of every Secret. Default: false',
  schema: Switch.default(false),
};
