import { Command } from "commander";
import { codeOf, printable } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { VERSION } from "../operator/version.ts";
import { demoCommand, devCommand } from "./dev.ts";
import { manifestsCommand } from "./manifests.ts";
import { renderCommand } from "./render.ts";
import { runCommand } from "./run.ts";

export async function main(args: readonly string[]): Promise<void> {
  const program = new Command("chandler")
    .description("A Kubernetes operator that supplies applications with the Secrets they want")
    .version(VERSION)
    .addCommand(runCommand())
    .addCommand(manifestsCommand())
    .addCommand(renderCommand())
    .addCommand(devCommand())
    .addCommand(demoCommand());

  // A reader such as `head` may leave early.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });

  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.stderr.write(`error: ${error.message.split("\n").map(printable).join("\n")}\n`);
    process.exitCode = 1;
  }
}
