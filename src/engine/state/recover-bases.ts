import { unlessRefused } from "../../findings/finding.js";
import { groupBy } from "../../io/documents/values.js";
import { readPastVersions } from "../../io/git/commit-tree.js";
import { openRepository } from "../../io/git/open.js";
import { workTree } from "../../io/tree/work-tree.js";
import type { Content } from "../../units/format.js";
import { parseUnits, readUnitsAt } from "../../units/managed-file.js";
import { isUnedited } from "../check/drift.js";
import { withOriginalBase } from "../takeover/hashes.js";
import { basePath, keptBasePath, storePath } from "./bases.js";
import { baseHash } from "./fingerprints.js";
import { isBaseLost, type ProjectState, type Unit } from "./read-state.js";

/** The unit with `candidate` as its base, if that is the text whose hash the lock has. */
function withBaseIfMatching(unit: Unit, candidate: Content): Unit | undefined {
  return baseHash(candidate.text) === unit.record?.base
    ? { ...unit, base: candidate }
    : withOriginalBase(unit, candidate);
}

/** Finds each lost base again by its hash: in a fresh render, in ours, in this clone's store, or in git history. */
export async function recoverBases(
  state: ProjectState,
  root: string,
  getTheirs: (id: string) => Content | undefined = () => undefined,
): Promise<ProjectState> {
  const units = new Map(state.units);
  const filterLost = (among: Iterable<Unit>) => [...among].filter((unit) => isBaseLost(units.get(unit.id) ?? unit));
  function offer(unit: Unit, candidate: Content | undefined): void {
    const recovered = candidate && withBaseIfMatching(unit, candidate);
    if (recovered) units.set(unit.id, recovered);
  }

  for (const unit of filterLost(units.values())) offer(unit, getTheirs(unit.id));
  for (const unit of filterLost(units.values())) offer(unit, unit.ours);
  const disk = workTree(root);
  for (const unit of filterLost(units.values()).filter(({ address }) => address.format === "file")) {
    for (const path of [storePath(unit.record?.base ?? ""), basePath(unit.address.file, unit.personal)])
      offer(unit, (await readUnitsAt("file", disk, path)).get(""));
  }

  const byFile = groupBy(filterLost(units.values()), ({ record, address }) => record?.file ?? address.file);
  const repository = byFile.size > 0 ? await openRepository(root) : undefined;
  for (const [file, lost] of byFile) {
    const isWhole = lost[0].address.format === "file";
    const paths = isWhole
      ? [file, keptBasePath(lost[0].record?.base ?? "", false), basePath(file, false)]
      : [basePath(file, false), file];
    for (const path of paths) {
      if (filterLost(lost).length === 0) break;
      // History that cannot be read leaves the base lost, which the plan can cope with.
      await unlessRefused(async () => {
        for await (const bytes of readPastVersions(repository, path)) {
          const version = parseUnits(lost[0].address.format, path, bytes);
          for (const unit of filterLost(lost)) offer(unit, version.get(unit.address.key));
          if (filterLost(lost).length === 0) return;
        }
      });
    }
  }
  // Only its layout has changed, so the file itself will do for a base.
  for (const unit of filterLost(units.values())) if (isUnedited(unit)) units.set(unit.id, { ...unit, base: unit.ours });
  return { ...state, units };
}
