import type { ResolvedUnit } from "../../engine/plan/resolve-unit.js";
import type { ResolvedPlan } from "../../engine/plan/resolve.js";
import { formatPlace, type Finding } from "../../findings/finding.js";
import { shortId } from "../../findings/wording.js";
import { fenced, toInlineCode } from "../../io/documents/markdown-text.js";
import { unifiedDiff, type TextChange } from "../../terminal/diff.js";
import { toPrintable } from "../../terminal/printable.js";
import { withConflictMarkers } from "../../units/merge/conflict-markers.js";
import { isConflict } from "../../units/merge/three-way.js";
import { hasAction } from "./prepare.js";
import { describeOutcome } from "./unit-lines.js";

const escaped = (text: string) => text.replace(/[\\`*_[\]<>&@#~|]/g, "\\$&");

/** A run as the body of a pull request. */
export function markdownSummary(
  settlement: ResolvedPlan,
  diffs: readonly TextChange[],
  findings: readonly Finding[],
): string[] {
  const steps = settlement.steps.filter(hasAction);
  const item = (step: ResolvedUnit) =>
    `- ${toInlineCode(step.planned.unit.id)}: ${[step.action, escaped(describeOutcome(step, settlement))].filter(Boolean).join(", ")}`;
  const conflicted = (step: ResolvedUnit) => [
    item(step),
    "",
    ...fenced(
      "text",
      withConflictMarkers(step.planned.conflict?.hunks.filter(isConflict) ?? [])
        .trimEnd()
        .split("\n"),
    ),
  ];
  const section = (title: string, lines: readonly string[]) =>
    lines.length === 0 ? [] : [`### ${title}`, "", ...lines, ...(lines.at(-1) ? [""] : [])];
  const note = (finding: Finding) =>
    `- ${[formatPlace(finding), finding.code].filter(Boolean).map(toInlineCode).join(" ")} ${escaped(finding.message)}`;

  return [
    "## Agent instructions",
    "",
    ...(steps.length + diffs.length === 0 ? ["Nothing changed.", ""] : []),
    ...section(
      "Libraries",
      Object.entries(settlement.plan.pins).map(
        ([name, { commit }]) => `- ${toInlineCode(name)} at ${toInlineCode(shortId(commit))}`,
      ),
    ),
    ...section("Conflicts", steps.filter(({ action }) => action === "conflict").flatMap(conflicted)),
    ...section("Merged with local edits", steps.filter(({ action }) => action === "merge").map(item)),
    ...section("Changed", steps.filter(({ action }) => !["conflict", "merge", "withheld"].includes(action)).map(item)),
    ...section(
      "Withheld, because they can run code",
      steps.filter(({ action }) => action === "withheld").map(({ planned: plan }) => `- ${toInlineCode(plan.unit.id)}`),
    ),
    ...section("Notes", findings.filter((finding) => finding.code !== "withheld").map(note)),
    ...section("Diff", diffs.length === 0 ? [] : fenced("diff", diffs.flatMap(unifiedDiff))),
  ].map(toPrintable);
}
