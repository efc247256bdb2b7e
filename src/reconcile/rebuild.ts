import { hostFile } from "../hosts/host-file.js";
import { attempt, Refusal } from "../findings/refusal.js";
import { unitId } from "../hosts/host.js";
import { LOCK, PERSONAL_LOCK } from "../tree/layout.js";
import { HOST_BYTES } from "../tree/limits.js";
import { readThrough } from "../tree/paths.js";
import { baseHash } from "./fingerprints.js";
import { readLock } from "./lock.js";
import { type Plan, planProject, type Project } from "./plan.js";
import { basePath, type Recorded, recordsOf } from "./records.js";

/** Plans an update where a lock is lost or cannot be read, by taking each base that is on disk at its word. */
export async function rebuildPlan(project: Project): Promise<Plan> {
  const { tree } = project;
  const [lock, personalLock] = await Promise.all(
    [LOCK, PERSONAL_LOCK].map((path) =>
      attempt(() => readLock(tree, path)).then((read) => (read instanceof Refusal ? undefined : read)),
    ),
  );
  const known = await recordsOf(tree, lock, personalLock);
  const draft = await planProject(project, { records: known });
  const units = new Map<string, Recorded>(known.units);
  const stored = new Map<string, ReturnType<typeof hostFile> | Refusal>();

  for (const { unit, owner } of draft.units.filter((each) => !each.unit.record)) {
    const { address } = unit;
    const personal = draft.personalHosts.has(address.file);
    const path = basePath(address.file, personal);
    const file =
      stored.get(path) ??
      (await attempt(async () => hostFile(address.host, path, await readThrough(tree, path, HOST_BYTES))));
    stored.set(path, file);
    const base = file instanceof Refusal ? undefined : file.units.get(address.key);
    if (base)
      units.set(unitId(address), {
        address,
        personal,
        record: { ...owner, file: address.file, host: address.host, base: baseHash(base.text) },
      });
  }
  return planProject(project, { records: { ...known, units } });
}
