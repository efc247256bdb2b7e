import { code, fenced } from "../../io/documents/markdown-text.js";
import type { Finding } from "../../findings/finding.js";
import { shortId } from "../../findings/wording.js";
import { withConflictMarkers } from "../../units/merge/conflict-markers.js";
import { isConflict } from "../../units/merge/three-way.js";
import { isNews } from "./update.js";
import type { Settlement } from "../../engine/plan/resolve.js";
import type { Step } from "../../engine/plan/resolve-unit.js";
import { unifiedDiff, type TextChange } from "../../terminal/diff.js";
import { placeText } from "../../terminal/findings.js";
import { printable } from "../../terminal/printable.js";
import { stepNote } from "../../terminal/changes.js";

const escaped = (text: string) => text.replace(/[\\`*_[\]<>&@#~|]/g, "\\$&");

/** A run as the body of a pull request. */
export function markdownSummary(
  settlement: Settlement,
  diffs: readonly TextChange[],
  findings: readonly Finding[],
): string[] {
  const steps = settlement.steps.filter(isNews);
  const item = (step: Step) =>
    `- ${code(step.plan.unit.id)}: ${[step.action, escaped(stepNote(step, settlement))].filter(Boolean).join(", ")}`;
  const conflicted = (step: Step) => [
    item(step),
    "",
    ...fenced(
      "text",
      withConflictMarkers(step.plan.conflict?.hunks.filter(isConflict) ?? [])
        .trimEnd()
        .split("\n"),
    ),
  ];
  const section = (title: string, lines: readonly string[]) =>
    lines.length === 0 ? [] : [`### ${title}`, "", ...lines, ...(lines.at(-1) ? [""] : [])];
  const note = (finding: Finding) =>
    `- ${[placeText(finding), finding.code].filter(Boolean).map(code).join(" ")} ${escaped(finding.message)}`;

  return [
    "## Agent instructions",
    "",
    ...(steps.length + diffs.length === 0 ? ["Nothing changed.", ""] : []),
    ...section(
      "Libraries",
      Object.entries(settlement.plan.pins).map(([name, { commit }]) => `- ${code(name)} at ${code(shortId(commit))}`),
    ),
    ...section("Conflicts", steps.filter(({ action }) => action === "conflict").flatMap(conflicted)),
    ...section("Merged with local edits", steps.filter(({ action }) => action === "merge").map(item)),
    ...section("Changed", steps.filter(({ action }) => !["conflict", "merge", "withheld"].includes(action)).map(item)),
    ...section(
      "Withheld, because they can run code",
      steps.filter(({ action }) => action === "withheld").map(({ plan }) => `- ${code(plan.unit.id)}`),
    ),
    ...section("Notes", findings.filter((finding) => finding.code !== "withheld").map(note)),
    ...section("Diff", diffs.length === 0 ? [] : fenced("diff", diffs.flatMap(unifiedDiff))),
  ].map(printable);
}
