import { info, warning, type Finding } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { filterIgnored } from "../../io/git/ignored.js";
import { listLeaves, readItem } from "../../io/tree/items.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { isWithin } from "../../io/tree/tree.js";
import { withPending, type WorkTree } from "../../io/tree/work-tree.js";
import { MANIFEST } from "../../sources/library/libraries.js";
import { parseManagedFile } from "../../units/managed-file.js";
import { updateCommand, type Project } from "../project.js";
import type { Rendering } from "../render/render.js";
import type { Conversion } from "../render/skill-links.js";
import { baseHash, haveSameWording } from "../state/fingerprints.js";
import type { UnitRecord } from "../state/lock-file.js";
import type { ProjectState, Unit } from "../state/read-state.js";
import { readInstalled } from "../state/select.js";
import { isForOneClient, toLinkContent } from "../state/skill-links.js";
import { prepareChanges } from "../write/prepare-changes.js";

/** Layout is no edit, so `keep` would not even it out. */
async function holdSame(tree: WorkTree, file: string, other: string): Promise<boolean> {
  const [a, b] = await Promise.all([file, other].map((path) => readItem(tree, path, new Set())));
  if (!a?.bytes || !b?.bytes || a.isLink || b.isLink) return false;
  const toText = (bytes: Buffer) => parseManagedFile("file", file, bytes).units.get("")?.text ?? "";
  return (
    a.bytes.equals(b.bytes) || haveSameWording(toText(a.bytes), toText(b.bytes), { format: "file", file, key: "" })
  );
}

/**
 * The first file, by its path in the skill, that a link would change for the client or take from it. What `keep` does
 * not carry, such as litter, is in the way only in the copy, since that is deleted.
 */
async function findDifference(tree: WorkTree, { units }: ProjectState, { path, folder }: Conversion) {
  const inCopy = (await listLeaves(tree, path)).map((file) => file.slice(path.length + 1));
  const inFolder = [...units.values()].flatMap(({ id, record, ours }) =>
    ours && record && isWithin(folder, id) && !isForOneClient(record, folder) ? [id.slice(folder.length + 1)] : [],
  );
  for (const name of new Set([...inCopy, ...inFolder]))
    if (!(await holdSame(tree, `${path}/${name}`, `${folder}/${name}`))) return name;
  return undefined;
}

function reportDifference(project: Project, { units }: ProjectState, { path, folder }: Conversion, name: string) {
  const copies = [path, folder].flatMap((parent) => units.get(`${parent}/${name}`) ?? []);
  const edited = copies.find(({ record, ours }) => record?.kept ?? (record?.added && ours)) ?? copies[0];
  return warning("skill-not-linked", `This stays a copy, since it differs from ${folder} in ${name}.`, {
    file: path,
    hint: formatWays(
      edited ? ["make them alike", command("keep", edited.id)] : ["first", `move ${name} out of this folder`],
      ["then link it", updateCommand(project)],
    ),
  });
}

function toLinkUnit({ scope, id }: Rendering, { path, folder }: Conversion): Unit {
  const base = toLinkContent(path, folder);
  const record: UnitRecord = {
    file: path,
    host: "link",
    fragment: id,
    scope,
    source: MANIFEST,
    base: baseHash(base.text),
  };
  return { id: path, address: { format: "link", file: path, key: "" }, record, personal: false, base, ours: undefined };
}

/**
 * A run's `changes`, and then a link in the place of each copy that they leave the same as the real folder. The client
 * sees what it would have seen anyway, so this needs no consent.
 */
export async function linkCopies(
  project: Project,
  renderings: readonly Rendering[],
  changes: readonly FileChange[],
): Promise<{ changes: readonly FileChange[]; findings: Finding[] }> {
  const wanted = renderings.flatMap((rendering) =>
    (rendering.fresh?.conversions ?? []).flatMap((each) => (each.to === "link" ? [{ rendering, ...each }] : [])),
  );
  if (wanted.length === 0) return { changes, findings: [] };

  const tree = withPending(project.tree, changes);
  const state = await readInstalled(tree);
  const units = new Map(state.units);
  const swaps: FileChange[] = [];
  const findings: Finding[] = [];
  for (const { rendering, ...conversion } of new Map(wanted.map((each) => [each.path, each])).values()) {
    const { path, folder } = conversion;
    const listUnitsIn = (parent: string) => [...units.values()].filter(({ id }) => isWithin(parent, id));
    const records = [...listUnitsIn(path), ...listUnitsIn(folder)].map(({ record }) => record);
    const difference = await findDifference(tree, state, conversion);
    if (difference !== undefined) {
      const isExplained = records.some((record) => record?.apart === "here" || record?.withheld);
      if (!isExplained) findings.push(reportDifference(project, state, conversion, difference));
      continue;
    }
    for (const { id } of listUnitsIn(path)) units.delete(id);
    const link = toLinkUnit(rendering, conversion);
    units.set(path, { ...link, personal: (await filterIgnored(tree, [path])).has(path) });
    swaps.push(...(await listLeaves(tree, path)).map((file) => ({ path: file, bytes: undefined })));
    swaps.push({ path, bytes: Buffer.from(toLinkContent(path, folder).text.trimEnd()), isLink: true });
    findings.push(info("skill-linked", `A link to ${folder} takes the place of this copy.`, { file: path }));
  }
  if (swaps.length === 0) return { changes, findings };
  return { changes: await prepareChanges(withPending(tree, swaps), { ...state, units }, []), findings };
}
