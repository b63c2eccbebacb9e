import { type Command, Option } from "commander";
import { flagOf, type Setting } from "../runtime/setting.ts";

export function addSettingFlags(command: Command, settings: readonly Setting<unknown>[]): Command {
  command.option("--config <file>", "Settings file: YAML, JSON or TOML");
  for (const setting of settings) {
    for (const option of optionsFor(setting)) command.addOption(option);
  }
  return command;
}

function optionsFor(setting: Setting<unknown>): Option[] {
  const flag = flagOf(setting);
  if (!setting.argument) {
    const negation = new Option(flag.replace("--", "--no-"), `The opposite of ${flag}`);
    return [new Option(`${flag} [bool]`, setting.description), negation];
  }

  const short = setting.key === "namespace" ? "-n, " : "";
  const option = new Option(`${short}${flag} <${setting.argument}>`, setting.description);
  const isList = setting.argument.includes(",");
  return [
    isList ? option.argParser((value, earlier: string[] = []) => [...earlier, value]) : option,
  ];
}
