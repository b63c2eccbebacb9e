import { readdir, readFile } from "node:fs/promises";

/** The licences of the libraries in a bundle, which have to travel with it. */
export async function noticesFor({ inputs }) {
  const folders = Object.keys(inputs).map(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0],
  );
  const notices = [...new Set(folders.filter(Boolean))].sort().map(async (folder) => {
    const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? await readFile(`${folder}/${file}`, "utf8") : "";
    return `${name} ${version} (${license})\n\n${text.trim()}\n`;
  });
  return (await Promise.all(notices)).join(`\n${"-".repeat(80)}\n`);
}
