import { describeCopies, foldCopies } from "../../engine/copies/groups.js";
import { warning, type Finding } from "../../findings/finding.js";
import { shortId } from "../../findings/wording.js";
import { fromLines } from "../../io/documents/text.js";
import { groupBy } from "../../io/documents/values.js";
import type { Commit } from "../../io/git/repository.js";
import { paintDiff, unifiedDiff } from "../../terminal/diff.js";
import { paint, toPrintable } from "../../terminal/printable.js";
import type { Report } from "../../terminal/report.js";
import { examples, UNITS, type Definition, type GlobalOptions } from "../define.js";
import { readLog, type LogOptions, type UnitEvent } from "./timeline.js";

type LogFlags = GlobalOptions & LogOptions;

export const defineLog: Definition = (program, define) =>
  define<LogFlags>(
    program
      .command("log")
      .description("show who changed which unit, when and how")
      .argument("[unit...]", UNITS)
      .option("--since <rev>", "only the commits after this one")
      .option("-p, --patch", "show the diffs")
      .addHelpText("after", examples("log AGENTS.md#prisma -p", "log --since origin/main")),
    log,
  );

const KIND_COLOURS = {
  created: "green",
  updated: "blue",
  edited: "yellow",
  kept: "cyan",
  restored: "green",
  removed: "red",
} as const;

function formatCommit(events: readonly [UnitEvent, ...UnitEvent[]]): string[] {
  const { id, date, author, subject } = events[0].commit;
  return [
    [paint("yellow", shortId(id)), date.slice(0, 10), paint("bold", author), toPrintable(subject)].join("  "),
    ...foldCopies(
      events,
      ({ copy }) => copy,
      ({ kind }) => kind,
    ).flatMap(([{ unit, kind, change }, ...copies]) => {
      const note = describeCopies(copies.map(({ copy }) => copy.address.file));
      return [
        `  ${paint(KIND_COLOURS[kind], kind.padEnd(8))}  ${toPrintable(unit)}${note && paint("dim", `  ${note}`)}`,
        ...(change ? paintDiff({ name: unit, ...change }).slice(2) : []).map((line) => `    ${line}`),
      ];
    }),
  ];
}

function toEventJson({ commit, unit, kind, change }: UnitEvent, { patch }: LogFlags) {
  const { id, author, date, subject } = commit;
  const diff = patch && fromLines(change ? unifiedDiff({ name: unit, ...change }) : []);
  return { commit: id, author, date, subject, unit, kind, diff };
}

function reportCut({ id }: Commit): Finding {
  const message = `This clone is shallow, so the timeline lacks ${shortId(id)} and all before it.`;
  return warning("history-shallow", message, { hint: "git fetch --unshallow" });
}

async function log(selectors: string[], flags: LogFlags): Promise<Report> {
  const { events, cut } = await readLog(selectors, flags);
  const commits = [...groupBy(events, ({ commit }) => commit.id).values()];
  const since = flags.since === undefined ? "" : " since then";
  const nothing = `No commit${since} has changed ${selectors.length > 0 ? "that" : "a unit"}.`;
  return {
    findings: cut ? [reportCut(cut)] : [],
    json: { events: events.map((event) => toEventJson(event, flags)) },
    body: commits.flatMap((inCommit, index) => [...(index > 0 ? [""] : []), ...formatCommit(inCommit)]),
    closing: events.length === 0 && !cut ? [nothing] : [],
  };
}
