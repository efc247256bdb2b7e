import { join, posix } from "node:path";
import { ENTRY_FILES, REGION_FILES } from "../../clients/places.js";
import { withFinalNewline } from "../../io/documents/text.js";
import type { GitLocation } from "../../io/git/location.js";
import { runGit } from "../../io/git/run.js";
import { AGENTFILE_NAMES, BASES, LOCK } from "../../io/tree/layout.js";
import { LAUNCHER } from "./launcher.js";
import { readRaw, rewrite, toRaw, type Task } from "./task.js";

const KEY = "merge.anamnesis.driver";

/** If anamnesis fails without marking a conflict, git merges by line: a driver that only fails would leave ours as it is. */
const DRIVER =
  `${LAUNCHER} git merge-driver -- %O %A %B %P || ` +
  `{ ! grep -q '<<<<<<< ours (anamnesis)' %A && git merge-file -L ours -L base -L theirs %A %O %B; } || exit 1`;

const attributesFile = ({ commonFolder }: GitLocation) => join(commonFolder, "info", "attributes");

const literal = (path: string) => path.replace(/[\\*?[]/g, "\\$&");

/** The first and last line of one project's block of attributes. */
const bounds = ({ prefix }: GitLocation) =>
  ["start", "end"].map((edge) => `# anamnesis: ${edge} of ${JSON.stringify(`/${prefix}`)}\n`);

function formatAttributes(location: GitLocation, managedFiles: readonly string[]): string {
  const others = managedFiles.filter(
    (file) => !REGION_FILES.includes(posix.basename(file)) && !ENTRY_FILES.includes(file),
  );
  const anywhere = REGION_FILES.map((name) => `**/${name}`);
  const patterns = [...AGENTFILE_NAMES, LOCK, `${BASES}/**`, ...ENTRY_FILES, ...anywhere, ...others.map(literal)];
  const [start, end] = bounds(location);
  const lines = patterns
    .map((pattern) => `/${literal(location.prefix)}${pattern}`)
    .map((pattern) => `${/[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern} merge=anamnesis\n`);
  return toRaw([start, ...lines, end].join(""));
}

/** The attributes before and after this project's block. */
function splitAroundBlock(location: GitLocation): [before: string, after: string] {
  const raw = readRaw(attributesFile(location)) ?? "";
  const [start = "", end = ""] = bounds(location).map(toRaw);
  const from = raw.indexOf(start);
  const to = raw.indexOf(end);
  return from < 0 || to < from ? [raw, ""] : [raw.slice(0, from), raw.slice(to + end.length)];
}

function configure(location: GitLocation, isWanted: boolean): Task[] {
  const current = runGit(location, ["config", "--local", "--get", KEY], { answers: [1] }).toString();
  if (current.trimEnd() === (isWanted ? DRIVER : "")) return [];
  const change = isWanted ? ["--replace-all", KEY, DRIVER] : ["--remove-section", "merge.anamnesis"];
  const what = isWanted ? "defines the merge driver" : "no longer defines the merge driver";
  const perform = () => void runGit(location, ["config", "--local", ...change]);
  return [{ file: join(location.commonFolder, "config"), what, perform }];
}

/** `managedFiles` are the project's files that hold several units, or a unit beside the user's text. */
export function addDriver(location: GitLocation, managedFiles: readonly string[]): Task[] {
  const [before, after] = splitAroundBlock(location);
  const attributes = withFinalNewline(before) + formatAttributes(location, managedFiles) + after;
  return [
    ...configure(location, true),
    ...rewrite(attributesFile(location), attributes, "sends the managed files to the merge driver"),
  ];
}

/** Whether another project of the repository still needs the driver and the launcher. */
export const isUsedByOthers = (location: GitLocation): boolean =>
  splitAroundBlock(location).join("").includes("merge=anamnesis");

export function removeDriver(location: GitLocation): Task[] {
  const rest = splitAroundBlock(location).join("");
  const isChanged = rest !== (readRaw(attributesFile(location)) ?? "");
  return [
    ...(isChanged ? rewrite(attributesFile(location), rest || undefined, "no longer names the merge driver") : []),
    ...(isUsedByOthers(location) ? [] : configure(location, false)),
  ];
}
