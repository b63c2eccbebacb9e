import { expect, test } from "vitest";
import { readDocuments } from "./documents.ts";
import { readManifests } from "./manifests.ts";
import { decodeText } from "./text.ts";
import { writeYaml } from "./yaml-output.ts";

// test/compat compares the reader with kubectl itself.

const file = (content) => decodeText("f.yaml", Buffer.from(content));
const read = (content) => readDocuments(file(content)).map(({ value }) => value);

test.each([
  ["UTF-16LE", Buffer.from("\ufeffa: é\r\n", "utf16le")],
  ["UTF-16BE", Buffer.from("\ufeffa: é\n", "utf16le").swap16()],
  ["old Mac line ends", "# c\ra: é\r"],
  ["a BOM in the middle", "---\n\ufeffa: é  \n---  \n\n"],
])("%s reads like a clean file", (_, bytes) => {
  expect(read(bytes)).toEqual([{ a: "é" }]);
});

test("a BOM within a value stays", () => {
  expect(read('{"a": "\u2028\ufeff"}')).toEqual([{ a: "\u2028\ufeff" }]);
});

test("integers past 2^53 stay exact", () => {
  expect(read('{"a": 9007199254740993}')).toEqual([{ a: 9007199254740993n }]);
});

test("what is written reads back the same", () => {
  const value = {
    on: [
      "yes",
      "n",
      "0644",
      "0o7",
      "0O7",
      "0X1f",
      "1_0",
      "1_0e3",
      "1e3",
      "~",
      "<<",
      "a\n---\nb",
      "",
    ],
  };
  expect(read(writeYaml([value, value]))).toEqual([value, value]);
});

test("fields are located across documents, lists and JSON streams", () => {
  const object = '{"apiVersion": "v1", "kind": "X",\n"metadata": {\n"name": "a"}}\n';
  const lines = (text) => readManifests(file(text)).map((m) => m.locate("metadata", "name").line);
  expect(lines(`\n${object}\n${object}`)).toEqual([4, 8]);
  expect(
    lines("#\n---\napiVersion: v1\nkind: XList\nitems:\n- {}\n- metadata:\n    name: a"),
  ).toEqual([6, 8]);
});

test("a long JSON stream keeps every character, wherever its objects begin and end", () => {
  const objects = ["a", "bb", "ccc"].map((key) => ({ [key]: '😀é\\"}'.repeat(20_000) }));
  expect(read(objects.map((object) => JSON.stringify(object)).join("\n"))).toEqual(objects);
});

test("a replacement character that the file really holds is kept", () => {
  expect(read("a: \ufffd")).toEqual([{ a: "\ufffd" }]);
});

test("quotes and brackets may span indented lines, and a bracket may close under its key", () => {
  expect(read('a: "b\\\\\n\n c"\nd: [\n 1,\n]')).toEqual([{ a: "b\\\nc", d: [1] }]);
});

test("the limit of depth is exact", () => {
  const nested = (depth) => `${"- ".repeat(depth)}a`;
  expect(read(nested(200))).toHaveLength(1);
  expect(() => read(nested(201))).toThrow("over 200 levels");
});

const bomb = Array.from(
  { length: 12 },
  (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`,
);

test.each([
  ["a: 1\n---\nb: *hunter2", /^f.yaml:3: .*starts with \* needs quotes/],
  ['a: "hunter2\\q"', /^f.yaml:1: .*backslash/],
  ["```yaml\na: hunter2\n```", /^f.yaml:1: .*Markdown/],
  ['// mine\n{"a": "hunter2"}', /^f.yaml:1: .*comment/],
  ["a: 1\nb:\xa0hunter2\nc: 1", /^f.yaml:2: .*no-break/],
  ['a: 1\nb: "hunter2\nmore"', /^f.yaml:2: .*indent them further than its key/],
  ["a:\n  b: 'hunter2\n  more'", /^f.yaml:2: .*indent them further than its key/],
  ["a: [hunter2,\nmore]", /^f.yaml:2: .*Indent every line within brackets/],
  ['a: "hunter2\\\'s"', /^f.yaml:1: .*backslash.*Remove or double it/],
  ['a: 1\nb: "hunter2\\\n\n more"', /^f.yaml:2: .*a blank line follows a backslash/],
  [Buffer.from("a: hunter2", "utf16le"), /^f.yaml: .*byte order mark. Save it as UTF-8/],
  ["a: |hunter2", /^f.yaml:1: not valid YAML/],
  ["a: 1\n...\nb: hunter2", /kubectl stops reading/],
  [Buffer.from("a: hunter2\xe9", "latin1"), /^f.yaml:1: .*Save the file as UTF-8/],
  [Buffer.from("\ufeffa: hunter2", "utf16le").subarray(0, -1), /^f.yaml:1: .*Save the file/],
  ['a: 1\nb: "hunter2\nc: "d"\n', /^f.yaml:[23]: .*a quote/],
  [`a0: &a0 hunter2\n${bomb.join("\n")}`, /aliases expand/],
  [`a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, /nested/],
])("refusal %# names its cause, and quotes no value", (content, message) => {
  expect(() => read(content)).toThrow(message);
  expect(() => read(content)).not.toThrow(/hunter2/);
});
