import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { tryParseJson } from "../../../formats/json.ts";
import type { DestinationPolicy } from "../../../net/destination.ts";
import type { Environment } from "../../../net/proxy.ts";
import type { Recipe } from "../protocol/order.ts";
import { describeBlemishes } from "./blemishes.ts";
import type { Children } from "./children.ts";
import { Cli } from "./cli.ts";
import { convertToUtf8, OVERRIDE, refuseIfEmpty } from "./configuration.ts";
import { RunFailure } from "./failure.ts";
import { fetchSource } from "./source.ts";
import { readTree } from "./tree.ts";

const UNSAVED = "errored.tfstate";

const Backend = z.object({
  backend: z.object({ type: z.string(), config: z.object({ address: z.unknown().optional() }) }),
});

export interface Site {
  /** An empty folder that only this run uses. */
  readonly directory: string;
  readonly env: Environment;
  readonly destinations: DestinationPolicy;
  readonly children: Children;
  say(line: string): void;
}

/** A recipe, laid out in a folder and initialised. */
export class Workspace {
  readonly cli: Cli;
  readonly planFile: string;
  revision: string | undefined;
  private readonly root: string;
  private readonly cwd: string;
  private readonly home: string;
  /** Values go in a JSON file of their own, where nothing is evaluated. */
  private readonly varsFile: string;

  /** `backend` points at the state server, unless the module has its own. */
  constructor(
    readonly recipe: Recipe,
    private readonly site: Site,
    backend: Environment,
  ) {
    this.root = join(site.directory, "source");
    this.home = join(site.directory, "home");
    this.cwd = join(this.root, recipe.path);
    this.planFile = join(site.directory, "plan");
    this.varsFile = join(site.directory, "vars.tfvars.json");
    const automation = { TF_IN_AUTOMATION: "1", TF_INPUT: "0", CHECKPOINT_DISABLE: "1" };
    const env = { ...site.env, HOME: this.home, ...recipe.env, ...automation, ...backend };
    this.cli = new Cli({
      ...site,
      program: recipe.engine,
      cwd: this.cwd,
      env,
      varsFlag: `-var-file=${this.varsFile}`,
      hint: describeBlemishes(recipe),
    });
  }

  async prepare(): Promise<void> {
    const { recipe, site, root, home } = this;
    await Promise.all([mkdir(root), mkdir(home)]);
    const place = { root, home, env: { ...site.env, HOME: home }, children: site.children };
    this.revision = await fetchSource(recipe.source, place, site.destinations);
    await refuseIfEmpty(root, recipe);
    await convertToUtf8(root, recipe);
    // One that came with the source would be taken for this run's.
    await rm(join(this.cwd, UNSAVED), { force: true });

    const vars = Object.entries(recipe.vars).map(
      ([name, json]) => `${JSON.stringify(name)}: ${json}`,
    );
    await writeFile(this.varsFile, `{\n${vars.join(",\n")}\n}\n`, { mode: 0o600 });
    if (!recipe.hasOwnBackend) {
      await writeFile(
        join(this.cwd, OVERRIDE),
        JSON.stringify({ terraform: { backend: { http: {} } } }),
      );
    }
    const plugins = recipe.isBuiltIn && site.env.CHANDLER_TERRAFORM_PLUGINS;
    await this.cli.stream("InitFailed", "init", ...(plugins ? [`-plugin-dir=${plugins}`] : []));
    await this.checkBackend();
  }

  /** The recipe with the folder as its source, which then needs no network but for providers. */
  async frozen(): Promise<Recipe> {
    return {
      ...this.recipe,
      source: { files: await readTree(this.root), revision: this.revision },
    };
  }

  /** The plan is a zip with the new values in it, so it tells roughly how much the state will grow. */
  async plannedBytes(): Promise<number> {
    return (await stat(this.planFile)).size;
  }

  /** What the CLI leaves when it cannot save the state. */
  unsavedState(): Promise<Buffer | undefined> {
    return readFile(join(this.cwd, UNSAVED)).catch(() => undefined);
  }

  private async checkBackend(): Promise<void> {
    const record = await readFile(join(this.cwd, ".terraform", "terraform.tfstate"), "utf8").catch(
      () => "",
    );
    const { type = "local", config } = Backend.safeParse(tryParseJson(record)).data?.backend ?? {};
    if (this.recipe.hasOwnBackend && type === "local") {
      const cure = "Give it a remote one, or remove spec.state.backend.";
      throw new RunFailure(
        "InvalidBackend",
        `The module has no backend that outlasts a run. ${cure}`,
      );
    }
    if (!this.recipe.hasOwnBackend && (type !== "http" || config?.address)) {
      const cure = "Remove it, or set spec.state.backend: Module.";
      throw new RunFailure(
        "InvalidBackend",
        `An override file in the module sets a backend. ${cure}`,
      );
    }
  }
}
