// Bundles the executable, or with arguments, one TypeScript script: build.mjs ENTRY OUTFILE
import { chmod, rename, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const [entry = "src/main.ts", outfile = "dist/chandler.js"] = process.argv.slice(2);
const partial = `${outfile}.${process.pid}`;

// The libraries that are CommonJS need a `require` for Node's own modules.
const banner = `#!/usr/bin/env node
import { createRequire as createBundleRequire } from "node:module";
const require = createBundleRequire(import.meta.url);`;

await build({
  entryPoints: [entry],
  outfile: partial,
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  banner: { js: banner },
  // Node keeps the source in memory. Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
});
await chmod(partial, 0o755);
await rename(partial, outfile);

// The bundle looks at the name that it was started under.
if (entry === "src/main.ts") {
  const alias = '#!/usr/bin/env node\nimport "./chandler.js";\n';
  for (const name of [
    "clever-kubernetes-operator",
    "kubectl-chandler",
    "kubectl_complete-chandler",
  ]) {
    await writeFile(`dist/${name}.js`, alias, { mode: 0o755 });
  }
}
