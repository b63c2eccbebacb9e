import { Command, Option } from "commander";
import { UserError } from "../formats/user-error.ts";
import { loadSettings } from "../operator/load-settings.ts";
import { kindsOf, MODULES, modulesNamed } from "../operator/modules.ts";
import { DEFAULT_HOME, rbacFor } from "../operator/rbac.ts";
import { SETTINGS } from "../operator/settings.ts";
import { NamespaceName } from "../runtime/setting.ts";
import { addSettingFlags } from "./setting-flags.ts";

const HELP = `
Examples:
  chandler manifests | kubectl apply -f -
  chandler manifests --modules secrets --namespace team-a | kubectl apply -f -`;

type Flags = { crds?: boolean; rbac?: boolean; operatorNamespace?: string };

export function manifestsCommand(): Command {
  const ofRights = MODULES.flatMap((module) => module.settings ?? []).filter(
    ({ shapesRights }) => shapesRights,
  );
  return addSettingFlags(new Command("manifests"), [
    SETTINGS.modules,
    SETTINGS.namespace,
    ...ofRights,
  ])
    .description(
      "Print what to install: CRDs, and Roles for the given namespaces or else a ClusterRole",
    )
    .option("--crds", "Print only the CRDs")
    .addOption(new Option("--rbac", "Print all but the CRDs").conflicts("crds"))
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

  const { crdFor } = await import("../runtime/crd.ts");
  const { writeYaml } = await import("../formats/yaml-output.ts");
  const crds = flags.rbac ? [] : (await kindsOf(modules)).map(crdFor);
  const rbac = flags.crds ? [] : rbacFor({ modules, namespaces, home: home.data, settings });
  if (flags.crds && crds.length === 0) process.stderr.write("These modules need no CRDs.\n");
  process.stdout.write(writeYaml([...crds, ...rbac]));
}
