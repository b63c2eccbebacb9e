import { stringify } from "yaml";

/** A YAML stream that kubectl reads back as these values, quoting `yes` and `0o7` alike. */
export function writeYaml(documents: readonly unknown[]): string {
  const options = { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 };
  return documents.map((document) => stringify(document, options)).join("---\n");
}
