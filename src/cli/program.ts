import { basename } from "node:path";
import { Command } from "commander";
import { codeOf, printable } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { VERSION } from "../operator/version.ts";
import { demoCommand, devCommand } from "./dev.ts";
import { manifestsCommand } from "./manifests.ts";
import { approveCommand, planCommand } from "./plan.ts";
import { renderCommand } from "./render.ts";
import { roleCommand } from "./role.ts";
import { runCommand } from "./run.ts";
import { runnerCommand } from "./runner.ts";
import { stateCommand } from "./state.ts";

function chandlerCommand(): Command {
  return new Command("chandler")
    .description("A Kubernetes operator that supplies applications with the Secrets they want")
    .version(VERSION)
    .addCommand(runCommand())
    .addCommand(manifestsCommand())
    .addCommand(renderCommand())
    .addCommand(planCommand())
    .addCommand(approveCommand())
    .addCommand(stateCommand())
    .addCommand(roleCommand())
    .addCommand(runnerCommand(), { hidden: true })
    .addCommand(devCommand())
    .addCommand(demoCommand());
}

async function dispatch(invokedAs: string, args: readonly string[]): Promise<void> {
  if (basename(invokedAs).startsWith("clever-kubernetes-operator")) {
    const { cleverOperatorCommand } = await import("./clever-kubernetes-operator.ts");
    await cleverOperatorCommand().parseAsync(args, { from: "user" });
  } else {
    await chandlerCommand().parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  }
}

export async function main(invokedAs: string, args: readonly string[]): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });

  try {
    await dispatch(invokedAs, args);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.stderr.write(`error: ${error.message.split("\n").map(printable).join("\n")}\n`);
    process.exitCode = 1;
  }
}
