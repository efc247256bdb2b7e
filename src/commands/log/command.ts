import { warning } from "../../findings/finding.js";
import { shortId } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/values.js";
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
  const [{ commit }] = events;
  return [
    [
      paint("yellow", shortId(commit.id)),
      commit.date.slice(0, 10),
      paint("bold", commit.author),
      toPrintable(commit.subject),
    ].join("  "),
    ...events.flatMap(({ unit, kind, change }) => [
      `  ${paint(KIND_COLOURS[kind], kind.padEnd(8))}  ${toPrintable(unit)}`,
      ...(change ? paintDiff({ name: unit, ...change }).slice(2) : []).map((line) => `    ${line}`),
    ]),
  ];
}

async function log(selectors: string[], flags: LogFlags): Promise<Report> {
  const { events, cut } = await readLog(selectors, flags);
  const commits = [...groupBy(events, ({ commit }) => commit.id).values()];
  const diffOf = ({ unit, change }: UnitEvent) =>
    (change ? unifiedDiff({ name: unit, ...change }) : []).map((line) => `${line}\n`).join("");
  return {
    findings: cut
      ? [
          warning(
            "history-shallow",
            `This clone is shallow, so the timeline lacks ${shortId(cut.id)} and all before it.`,
            { hint: "git fetch --unshallow" },
          ),
        ]
      : [],
    json: {
      events: events.map((event) => {
        const { commit, unit, kind } = event;
        return {
          commit: commit.id,
          author: commit.author,
          date: commit.date,
          subject: commit.subject,
          unit,
          kind,
          diff: flags.patch && diffOf(event),
        };
      }),
    },
    body: commits.flatMap((inCommit, index) => [...(index > 0 ? [""] : []), ...formatCommit(inCommit)]),
    closing:
      events.length === 0 && !cut
        ? [
            `No commit${flags.since === undefined ? "" : " since then"} has changed ${selectors.length > 0 ? "that" : "a unit"}.`,
          ]
        : [],
  };
}
