import { scopesOf } from "../../sources/agentfile/scopes.js";
import { settingsOf } from "../../sources/agentfile/settings.js";
import { contextBar, sharesOf } from "./context-bar.js";
import { paint, printable } from "../../terminal/printable.js";
import { ACTION_COLOURS } from "../../terminal/changes.js";
import { contextMeter } from "./context-size.js";
import { groupBy } from "../../io/documents/lists.js";
import { Exit } from "../../findings/refusal.js";
import { statusOf, unitJson, type UnitStatus } from "./status.js";
import { openProject } from "../../engine/project.js";
import type { GlobalOptions, Report } from "../../terminal/report.js";

export interface StatusFlags extends GlobalOptions {
  readonly forceRescan?: boolean;
  readonly allowExecAdapters?: boolean;
}

const STATE_COLOURS = {
  clean: "green",
  kept: "cyan",
  locked: "cyan",
  new: "blue",
  orphaned: "yellow",
  withheld: "yellow",
  edited: "red",
  missing: "red",
  conflict: "red",
} as const;

const fragmentOf = ({ unit }: UnitStatus) => unit.base?.label ?? unit.record?.fragment;

function unitLine(status: UnitStatus): string {
  const { unit, state, action } = status;
  const isPending = !["none", "keep", state].includes(action);
  const name = [unit.address.key, paint("dim", fragmentOf(status) ?? "")].filter(Boolean).join("  ");
  return `  ${paint(STATE_COLOURS[state], state.padEnd(8))}  ${name}${isPending ? paint(ACTION_COLOURS[action], `  → ${action}`) : ""}`;
}

export async function status(flags: StatusFlags): Promise<Report> {
  const project = await openProject(flags);
  const { units, findings, isUnusable } = await statusOf(project, flags);
  const { project: about, tools } = project.agentfile.value;
  const measure = contextMeter(project.tree, [
    "AGENTS.override.md",
    "AGENTS.md",
    settingsOf(project.agentfile.value).agentsMd,
  ]);
  const sizes = await Promise.all(
    scopesOf(project.agentfile.value).map(async ({ path }) => ({ scope: path, size: await measure(path) })),
  );
  const byFile = groupBy(units, ({ unit }) => unit.address.file);
  return {
    exitCode: isUnusable ? Exit.unusable : Exit.fine,
    findings,
    json: {
      units: units.map(unitJson),
      context: sizes.map(({ scope, size }) => ({
        scope,
        bytes: size.bytes,
        budget: size.budget,
        parts: sharesOf(size),
      })),
    },
    body: [
      `${paint("bold", about.name)}  ${paint("dim", tools.join(", "))}`,
      "",
      ...[...byFile].flatMap(([file, inFile]) => [printable(file), ...inFile.map(unitLine)]),
      "",
      "Context, against Codex's limit",
      ...sizes.flatMap(({ scope, size }) => contextBar(sizes.length > 1 ? scope : "", size)),
    ],
  };
}
