import { unlessRefused } from "../../findings/refusal.js";
import { groupBy } from "../../io/documents/lists.js";
import { readPastVersions } from "../../io/git/commit-tree.js";
import { openRepository } from "../../io/git/open.js";
import type { Content } from "../../units/format.js";
import { parseManagedFile } from "../../units/managed-file.js";
import { predictOriginalHashes } from "../takeover/hashes.js";
import { baseHash, keptHash } from "./fingerprints.js";
import { basePath } from "./read-locks.js";
import { isBaseLost, type ProjectState, type Unit } from "./read-state.js";

/** Finds each lost base again by its hash: in a fresh render, in ours, or in git history. */
export async function recoverBases(
  survey: ProjectState,
  root: string,
  rendered: (id: string) => Content | undefined = () => undefined,
): Promise<ProjectState> {
  const units = new Map(survey.units);
  const stillLost = (among: Iterable<Unit>) => [...among].filter((unit) => isBaseLost(units.get(unit.id) ?? unit));
  function offer(unit: Unit, candidate: Content | undefined): void {
    const { record, address } = unit;
    if (!candidate || record?.base === undefined) return;
    const base = baseHash(candidate.text);
    if (base === record.base) units.set(unit.id, { ...unit, base: candidate });
    else if (record.inherited && predictOriginalHashes(candidate, address).includes(record.base)) {
      const kept = keptHash(candidate.text, unit.ours?.text);
      units.set(unit.id, { ...unit, base: candidate, record: { ...record, base, kept } });
    }
  }

  for (const unit of stillLost(units.values())) offer(unit, rendered(unit.id));
  for (const unit of stillLost(units.values())) offer(unit, unit.ours);

  const byFile = groupBy(stillLost(units.values()), ({ record, address }) => record?.file ?? address.file);
  const repository = byFile.size > 0 ? await openRepository(root) : undefined;
  for (const [file, lost] of byFile) {
    for (const path of [basePath(file, false), file]) {
      // History that cannot be read leaves the base lost, which the plan can cope with.
      await unlessRefused(async () => {
        for await (const bytes of readPastVersions(repository, path)) {
          const version = await unlessRefused(() => parseManagedFile(lost[0].address.format, path, bytes));
          if (!version) continue;
          for (const unit of stillLost(lost)) offer(unit, version.units.get(unit.address.key));
          if (stillLost(lost).length === 0) return;
        }
      });
    }
  }
  return { ...survey, units };
}
