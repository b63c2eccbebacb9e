import { Command, Option } from "commander";
import { UserError } from "../formats/user-error.ts";

const HELP = `
Exits with 1 if a file cannot be read or any Secret cannot be composed.

Examples:
  chandler render secrets.yaml
  chandler render --show-values -o yaml sources.yaml apps/
  kubectl get secrets,configmaps -o yaml | chandler render -`;

interface Flags {
  readonly output: "table" | "yaml" | "json";
  readonly namespace: string;
  readonly showValues?: boolean;
}

export function renderCommand(): Command {
  const output = new Option("-o, --output <format>", "Output format");
  return new Command("render")
    .description("Compose Secrets offline, as the operator would")
    .argument("[files...]", "YAML or JSON files, folders of them, or - for standard input")
    .addOption(output.choices(["table", "yaml", "json"]).default("table"))
    .option("-n, --namespace <name>", "Namespace of objects that name none", "default")
    .option("--show-values", "Print values instead of masking them")
    .addHelpText("after", HELP)
    .action(render);
}

async function render(paths: string[], flags: Flags): Promise<void> {
  const { output, namespace, showValues = false } = flags;
  const { readInputs } = await import("./inputs.ts");
  const { writeYaml } = await import("../formats/yaml-output.ts");
  const { asObject, asTable, diagnostics, renderSecrets } = await import(
    "../modules/secrets/render.ts"
  );

  const manifests = await readInputs(paths);
  // An upstream command that failed in a pipe must not look like success.
  if (manifests.length === 0) throw new UserError("The input holds no Kubernetes objects.");
  const rendered = await renderSecrets(manifests, namespace);
  const composed = rendered.filter(({ composition }) => composition.problems.length === 0);

  const objects = (): object[] => composed.map((secret) => asObject(secret, showValues));
  const formats = {
    table: () => composed.map((secret) => asTable(secret, showValues)).join("\n"),
    yaml: () => writeYaml(objects()),
    json: () =>
      `${JSON.stringify({ apiVersion: "v1", kind: "List", items: objects() }, null, 2)}\n`,
  };
  process.stdout.write(formats[output]());

  for (const line of rendered.flatMap(diagnostics)) process.stderr.write(`${line}\n`);
  if (rendered.length === 0) {
    process.stderr.write(
      "No Secret asks for a key, as with a fancycrets.secretFormat.KEY annotation.\n",
    );
  }
  if (composed.length < rendered.length) process.exitCode = 1;
}
