import fc from "fast-check";
import { expect, test } from "vitest";
import { composedFrom, encode } from "../../../test/support/cluster.ts";
import { forAll } from "../../../test/support/properties.ts";
import { applyEdits, changesFor } from "./changes.ts";
import { compose } from "./compose.ts";
import { baselineOf, recompose } from "./incremental.ts";
import { loadSourceGraph } from "./source-graph.ts";

const object = (kind, name, values, annotations = {}) => ({
  kind,
  namespace: "ns",
  name,
  annotations,
  encoded: kind === "Secret" ? encode(values) : {},
  plain: kind === "Secret" ? {} : values,
  decoded: new Map(),
});

/** Composes a target after each change, as the reconciler does. Gives both results for each. */
async function follow(annotations, versions) {
  let target = object("Secret", "target", {}, annotations);
  const results = [];
  for (const sources of versions) {
    const read = async ({ name }) => sources.find((source) => source.name === name);
    const fresh = compose(await loadSourceGraph(target, read));
    const node = await loadSourceGraph(target, read);
    const { baseline } = results.at(-1) ?? {};
    const quick = baseline && recompose(node, baseline);
    const changes = changesFor(target, quick ?? fresh);
    target = {
      ...target,
      decoded: new Map(),
      encoded: applyEdits(target.encoded, changes.data),
      annotations: applyEdits(target.annotations, changes.annotations),
    };
    results.push({ fresh, quick, baseline: baselineOf(node, quick ?? fresh, target) });
  }
  return results;
}

const fields = [
  "{a}",
  "{b}",
  "{one/a}",
  "{two/b|base64}",
  "{c|default=d}",
  "{a[1]}",
  "{b:>{w}}",
  "-",
];
const template = (...more) =>
  fc.array(fc.constantFrom(...fields, ...more), { maxLength: 3 }).map((parts) => parts.join(""));
const value = fc.constantFrom("11", "22", "33", "4", '"5');
const change = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(
      fc.constantFrom("one", "two", "copied"),
      fc.constantFrom("a", "b", "w"),
      value,
    ),
  },
  { weight: 2, arbitrary: fc.tuple(fc.constant("library"), fc.constant("shared"), template()) },
  {
    weight: 1,
    arbitrary: fc.tuple(fc.constantFrom("one", "two"), fc.constantFrom("a", "c"), fc.option(value)),
  },
);

test("composing only the keys whose inputs changed gives what a fresh composition does", async () => {
  let incremental = 0;
  const templates = fc.record({
    first: template("{second}", "{X_a}"),
    second: template("{third}", "{shared}"),
    third: template(),
    "file.json": template().map((text) => `["${text}"]`),
  });
  await forAll(300, templates, fc.array(change, { minLength: 4 }), async (formats, changes) => {
    const versions = [
      [
        object("Secret", "one", { a: "11", b: "22", w: "4" }),
        object("Secret", "two", { b: "33" }),
        object("Secret", "copied", { a: "11", b: "22", w: "4" }),
        object("ConfigMap", "library", { shared: "{a}" }),
      ],
    ];
    for (const [name, key, text] of changes) {
      const edit = (source) =>
        source.kind === "Secret"
          ? {
              encoded: applyEdits(
                source.encoded,
                text === null ? { [key]: null } : encode({ [key]: text }),
              ),
            }
          : { plain: { [key]: text } };
      versions.push(
        versions
          .at(-1)
          .map((source) =>
            source.name === name ? { ...source, ...edit(source), decoded: new Map() } : source,
          ),
      );
    }
    const annotations = {
      ...composedFrom(["one", "two"], formats),
      "chandler.dev/template-from": "library",
      "chandler.dev/copy-from": "copied prefix=X_",
    };
    for (const { fresh, quick } of await follow(annotations, versions)) {
      if (!quick) continue;
      incremental++;
      expect({ ...quick, inputs: fresh.inputs, work: fresh.work }).toEqual(fresh);
      expect(quick.work).toBeGreaterThanOrEqual(fresh.work);
    }
  });
  expect(incremental).toBeGreaterThan(20);
});

test("a key whose inputs are unchanged is not composed again", async () => {
  const source = (a) => [object("Secret", "one", { a, big: "x".repeat(10_000) })];
  const formats = { A: "{a}", B: "{big}" };

  const [first, second] = await follow(composedFrom(["one"], formats), [source("1"), source("2")]);
  expect([...second.quick.edits.keys()]).toEqual(["A"]);
  expect(second.quick.work - first.fresh.work).toBeLessThan(first.fresh.work / 2);
});

test("a source that is itself composed may break in a key that the target does not use", async () => {
  const middle = object(
    "Secret",
    "middle",
    {},
    composedFrom(["one"], { used: "{b}", other: "{a[1]}" }),
  );
  const sources = (a) => [middle, object("Secret", "one", { a, b: "1" })];
  const [, { fresh, quick }] = await follow(composedFrom(["middle"], { A: "{used}" }), [
    sources("11"),
    sources("1"),
  ]);
  expect([fresh.problems[0].reason, quick]).toEqual(["BrokenSource", undefined]);
});
