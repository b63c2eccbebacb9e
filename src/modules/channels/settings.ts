import { AccountName, listOf, type Setting } from "../../runtime/setting.ts";
import { DEFAULT_ACCOUNT } from "./resources.ts";

export const CHANNEL_ACCOUNTS: Setting<string[]> = {
  key: "channelServiceAccounts",
  argument: "a,ns/b",
  description: `Accounts that releases may be applied as, in any namespace or in one. Default: ${DEFAULT_ACCOUNT}`,
  shapesRights: true,
  schema: listOf(AccountName).default([DEFAULT_ACCOUNT]),
};
