import type { Code } from "../../../findings/codes.js";
import type { Finding } from "../../../findings/finding.js";
import { decode } from "../../../io/documents/text.js";
import { formatPath, fromPointer, valueAt } from "../../../io/documents/values.js";
import { readYamlValue } from "../../../io/documents/yaml.js";
import { DOCUMENT_BYTES } from "../../../io/tree/tree.js";
import { joinRepeatedList, mergeRepeatedEntries } from "../../../sources/agentfile/repeats.js";
import { withoutRepair, writes, type Diagnosis, type Problem, type Repair } from "../examination.js";

const REPEATS = new Set<Code>(["fragment-duplicate", "library-duplicate", "scope-duplicate", "declined-duplicate"]);

function withEntryRepairs(finding: Finding, file: string, saved: string): Problem {
  const path = fromPointer(finding.pointer ?? "").map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  const at = { list: path.slice(0, -2), index: Number(path.at(-2)), field: String(path.at(-1)) };
  const subject = `${formatPath(at.list)}:${String(valueAt(readYamlValue(saved), path))}`;
  const merged = mergeRepeatedEntries(saved, at, "earlier");
  if (merged?.isLossless) {
    const repair = {
      name: "merge-entries",
      label: "merge the entries",
      isSafe: true,
      changes: writes(file, merged.text),
    };
    return { finding, subject, repairs: [repair] };
  }
  const repairs = (["earlier", "later"] as const).flatMap((winner): Repair[] => {
    const text = mergeRepeatedEntries(saved, at, winner)?.text;
    const label = `merge them, with the ${winner} one's values`;
    return text === undefined ? [] : [{ name: `prefer-${winner}`, label, changes: writes(file, text) }];
  });
  return { finding, subject, repairs };
}

function withListRepair(finding: Finding, file: string, saved: string): Problem {
  const text = joinRepeatedList(saved, finding.line ?? 0);
  if (text === undefined) return withoutRepair(finding);
  const repair = { name: "join-lists", label: "join the two lists", isSafe: true, changes: writes(file, text) };
  return { finding, subject: `${file}:${finding.line}`, repairs: [repair] };
}

/** What two branches both added to the Agentfile, in different places, so that git kept both. */
export const doubledEntries: Diagnosis = async ({ tree, agentfiles: [file], obstacles }) => {
  const findings = obstacles.filter(
    (finding) => finding.file === file && (REPEATS.has(finding.code) || finding.code === "yaml-duplicate-key"),
  );
  const bytes = file !== undefined && findings.length > 0 && (await tree.read(file, DOCUMENT_BYTES));
  if (!bytes) return [];
  const saved = decode(bytes, file);
  return findings.map((finding) =>
    (REPEATS.has(finding.code) ? withEntryRepairs : withListRepair)(finding, file, saved),
  );
};
