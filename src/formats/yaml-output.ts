import { Document, Scalar, visit } from "yaml";
import { resolvePlain } from "./yaml-scalars.ts";

/** A YAML stream that kubectl reads back as these values, quoting `yes` and `0O7` alike. */
export function writeYaml(values: readonly unknown[]): string {
  return values.map(writeDocument).join("---\n");
}

function writeDocument(value: unknown): string {
  const document = new Document(value, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      const isMisread = typeof node.value === "string" && resolvePlain(node.value) !== node.value;
      if (isMisread) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0 });
}
