import { readdirSync, readFileSync } from "node:fs";
import { REASONS } from "../src/runtime/resource/reasons.ts";

const GUIDES = "docs/guides";

/** Lists the table of reasons, each with links to the guides whose tables explain it. */
export function reasonsPage(): string {
  const sections = readdirSync(GUIDES).sort().flatMap(sectionsOf);
  const rows = Object.entries(REASONS)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([reason, state]) => {
      const links = sections
        .filter(({ explained }) => explained.includes(`\`${reason}\``))
        .filter(({ guide }, index, all) => all[index - 1]?.guide !== guide)
        .map(({ link }) => link);
      return `| \`${reason}\` | ${state === "Event" ? "Only in Events" : state} | ${links.join(", ")} |`;
    });
  return `# Reasons

Every reason that a condition, an Event or [\`chandler status\`](../guides/inspecting.md#chandler-status) can give.
The state is the usual one. A failure that needs a user, such as a refused request or a failed Terraform run, is shown as \`Stalled\` in place of \`Failing\`.
A channel whose repository refuses its credentials is \`Failing\`.

| Reason | State | Explained in |
|---|---|---|
${rows.join("\n")}
`;
}

interface Section {
  readonly guide: string;
  readonly link: string;
  /** The first column of its tables of reasons. */
  readonly explained: string;
}

function sectionsOf(guide: string): Section[] {
  const [start = "", ...sections] = readFileSync(`${GUIDES}/${guide}`, "utf8").split(/^## /m);
  const title = /^# (.*)/m.exec(start)?.[1];
  return sections.map((text) => {
    const anchor = text.slice(0, text.indexOf("\n")).toLowerCase().replaceAll(" ", "-");
    const tables = text.match(/^\| Reason \|.*\n(\|.*\n)+/gm)?.join("") ?? "";
    const explained = tables.match(/^\|[^|]+/gm)?.join("") ?? "";
    return { guide, link: `[${title}](../guides/${guide}#${anchor})`, explained };
  });
}
