import { Option, type Command } from "commander";
import type { GlobalOptions, Report } from "../terminal/report.js";

/** Gives a command its action. Its code is loaded only when it runs. */
export type Define = <Flags extends GlobalOptions>(
  command: Command,
  run: (args: string[], flags: Flags) => Promise<Report>,
) => void;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  anamnesis ${line}`).join("\n")}`;

export const allowExec = (): Option =>
  new Option("--allow-exec-adapters", "also write units that can run code; --yes does not grant this");
