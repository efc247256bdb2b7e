import { posix } from "node:path";
import { classifyUnit } from "../../../engine/check/drift.js";
import { identifyThing, isLeftOutOfGit, thingExists } from "../../../engine/history/named-things.js";
import { listStartFolders } from "../../../engine/history/references.js";
import { ReferenceHistory, toStaleFinding, type StaleReference } from "../../../engine/history/stale-references.js";
import { planKeep } from "../../../engine/plan/keep-restore.js";
import { readRecorded } from "../../../engine/state/read-state.js";
import { prepareChanges } from "../../../engine/write/prepare-changes.js";
import { unlessRefused } from "../../../findings/finding.js";
import { getBom, splitSavedLines } from "../../../io/documents/text.js";
import { groupBy } from "../../../io/documents/values.js";
import { readIgnoreRules } from "../../../io/git/ignored.js";
import { Index, indexTree } from "../../../io/git/index-tree.js";
import { openRepository } from "../../../io/git/open.js";
import type { FileChange } from "../../../io/tree/overlay.js";
import { withPending } from "../../../io/tree/work-tree.js";
import { getRealTexts, type Diagnosis, type Examination, type Problem } from "../examination.js";

/** The new name, written from the same folder and in the same manner as the old one. */
function respell({ file, reference: { name }, thing, renamedTo = thing }: StaleReference): string {
  if (renamedTo.script !== undefined) return renamedTo.script;
  const base =
    listStartFolders(file).find((folder) => posix.join(folder, name, ".").replace(/\/$/, "") === thing.path) ?? ".";
  const path = posix.relative(`/${base}`, `/${renamedTo.path}`);
  const lead = path.startsWith("../") ? "" : (/^\.?\//.exec(name)?.[0] ?? "");
  return lead + path + (name.endsWith("/") ? "/" : "");
}

function rewriteMentions(saved: string, mentions: readonly StaleReference[]): string {
  const lines = splitSavedLines(saved);
  for (const stale of mentions.toSorted((a, b) => b.reference.offset - a.reference.offset)) {
    const { kind, line, offset, name } = stale.reference;
    const text = lines[line - 1] ?? "";
    // Only npm's own few script names work without `run`.
    const before = kind === "script" ? text.slice(0, offset).replace(/\bnpm\s+$/, "$&run ") : text.slice(0, offset);
    lines[line - 1] = before + respell(stale) + text.slice(offset + name.length);
  }
  return getBom(saved) + lines.join("");
}

/** A correction inside a unit is an edit. Where the unit had no drift before, the edit is kept at once. */
async function withEditKept({ project, found, overrides }: Examination, change: FileChange): Promise<FileChange[]> {
  const undrifted = [...(found?.units.values() ?? [])].filter(
    (unit) => unit.address.file === change.path && ["clean", "kept"].includes(classifyUnit(unit, overrides)),
  );
  if (!project || undrifted.length === 0) return [change];
  const tree = withPending(project.tree, [change]);
  const after = await readRecorded(tree);
  return prepareChanges(
    tree,
    after,
    planKeep(
      undrifted.flatMap(({ id }) => after.units.get(id) ?? []),
      { state: after, overrides },
    ),
  );
}

async function findProblems(examination: Examination): Promise<Problem[]> {
  const { tree, instructions } = examination;
  const repository = instructions.size > 0 ? await openRepository(tree.root) : undefined;
  const head = await repository?.resolve("HEAD");
  if (!repository || head === undefined) return [];
  const isIgnored = await readIgnoreRules(tree);
  const history = new ReferenceHistory({
    repository,
    head,
    index: indexTree(repository, await Index.of(repository)),
    isExcused: async (thing) => (await thingExists(tree, thing)) || isLeftOutOfGit(thing, isIgnored),
  });
  const files = getRealTexts(examination);
  const byLine = groupBy(
    await history.findStale(files, false),
    ({ file, reference, thing }) => `${file}:${reference.line}:${identifyThing(thing)}`,
  );

  return Array.from(byLine, ([subject, mentions]): Problem => {
    const [first] = mentions;
    const rewrite = () => Buffer.from(rewriteMentions(files.get(first.file) ?? "", mentions));
    const changes = () => withEditKept(examination, { path: first.file, bytes: rewrite() });
    const repairs = first.renamedTo ? [{ name: "rename", label: `write ${respell(first)}`, changes }] : [];
    return { finding: toStaleFinding(first), subject, repairs };
  });
}

/** Instructions that name something which the code has left behind. Without history there is no telling. */
export const staleReferences: Diagnosis = async (examination) =>
  (await unlessRefused(() => findProblems(examination))) ?? [];
