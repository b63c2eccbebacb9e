import { main } from "./cli/program.ts";

await main(process.argv[1] ?? "", process.argv.slice(2));
