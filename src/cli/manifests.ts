import { Command } from "commander";
import { UserError } from "../formats/user-error.ts";
import { loadSettings } from "../operator/load-settings.ts";
import { modulesNamed } from "../operator/modules.ts";
import { DEFAULT_HOME, rbacFor } from "../operator/rbac.ts";
import { SETTINGS } from "../operator/settings.ts";
import { NamespaceName } from "../runtime/setting.ts";
import { addSettingFlags } from "./setting-flags.ts";

const HELP = `
Examples:
  chandler manifests | kubectl apply -f -
  chandler manifests --modules secrets --namespace team-a | kubectl apply -f -`;

type Flags = { crds?: boolean; operatorNamespace?: string };

export function manifestsCommand(): Command {
  return addSettingFlags(new Command("manifests"), [SETTINGS.modules, SETTINGS.namespace])
    .description("Print what to install: Roles for the given namespaces, or else a ClusterRole")
    .option("--crds", "Print only the CRDs")
    .option(
      "--operator-namespace <name>",
      `Where the operator runs. Default: the first --namespace, else ${DEFAULT_HOME}`,
    )
    .addHelpText("after", HELP)
    .action(printManifests);
}

async function printManifests(flags: Flags): Promise<void> {
  const settings = await loadSettings(flags, process.env);
  const modules = modulesNamed(settings.get(SETTINGS.modules));
  const namespaces = settings.get(SETTINGS.namespace);
  const home = NamespaceName.safeParse(flags.operatorNamespace ?? namespaces[0] ?? DEFAULT_HOME);
  if (!home.success) throw new UserError(`--operator-namespace: ${home.error.issues[0]?.message}`);

  if (flags.crds) {
    process.stderr.write("These modules need no CRDs.\n");
    return;
  }
  const { writeYaml } = await import("../formats/yaml-output.ts");
  process.stdout.write(writeYaml(rbacFor({ modules, namespaces, home: home.data })));
}
