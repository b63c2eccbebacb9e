import { listSome, printable } from "../formats/messages.ts";
import type { Branch, Chain } from "./chain.ts";
import { type Paint, STATE_STYLES, type Style } from "./paint.ts";
import { describeRef } from "./survey.ts";

const MOST_KEYS_TRACED = 4;
const STYLES: Readonly<Record<Branch["state"], Style>> = {
  ...STATE_STYLES,
  Present: "dim",
  Hidden: "dim",
  Missing: "red",
};

export function drawChain({ object, upstream, downstream, blocker }: Chain, paint: Paint): string {
  const title = (branch: Branch): string => {
    const { state, reason } = branch;
    const parts = [
      paint("bold", printable(describeRef(branch, object.namespace))),
      paint(STYLES[state], printable(reason && state !== "Ready" ? `${state} (${reason})` : state)),
      branch.isOptional && paint("dim", "optional"),
      branch.isRepeat && paint("dim", "as above"),
      branch === blocker && paint("red", "◀ blocked here"),
    ];
    return parts.filter(Boolean).join("  ");
  };
  const draw = (branches: readonly Branch[], indent: string): string[] =>
    branches.flatMap((branch, index) => {
      const isLast = index === branches.length - 1;
      const inner = indent + (isLast ? "   " : "│  ");
      const stem = inner + (branch.branches.length > 0 ? "│  " : "   ");
      return [
        `${indent}${isLast ? "└─" : "├─"} ${title(branch)}`,
        ...describeVia(branch).map((line) => stem + paint("dim", printable(line))),
        ...draw(branch.branches, inner),
      ];
    });
  const section = (heading: string, branches: readonly Branch[]): string[] =>
    branches.length > 0 ? ["", heading, ...draw(branches, "")] : [];

  const subject = blocker ?? flatten([object, ...upstream, ...downstream]).find(needsALook);
  const lead = blocker ? "Next step" : "Nothing is blocked. Note";
  const verdict = subject
    ? `${lead}, for ${describeRef(subject, object.namespace)}: ${subject.message}`
    : "Nothing is blocked.";
  return [
    title(object),
    ...section("Made from:", upstream),
    ...section("Used by:", downstream),
    "",
    printable(verdict),
    "",
  ].join("\n");
}

function describeVia({ via }: Branch): string[] {
  const direct = via.filter(({ makes }) => makes === undefined).flatMap(({ keys }) => keys);
  const traced = via.filter(({ makes }) => makes !== undefined);
  const lines = traced
    .slice(0, MOST_KEYS_TRACED)
    .map(({ keys, makes }) => `${makes} ← ${listSome(keys, 8)}`);
  const more = traced.length - lines.length;
  return [
    ...(direct.length > 0 ? [`${direct.length > 1 ? "keys" : "key"} ${listSome(direct, 8)}`] : []),
    ...lines,
    ...(more > 0 ? [`and ${more} more`] : []),
  ];
}

function needsALook({ state, message }: Branch): boolean {
  return state !== "Ready" && state !== "Missing" && message !== undefined;
}

function flatten(branches: readonly Branch[]): Branch[] {
  return branches.flatMap((branch) => [branch, ...flatten(branch.branches)]);
}
