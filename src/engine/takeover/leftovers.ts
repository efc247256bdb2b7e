import { posix } from "node:path";
import { SHARED_SKILLS } from "../../clients/client.js";
import { HOOK_FILES } from "../../clients/clients.js";
import { codex } from "../../clients/codex.js";
import { slugify } from "../../io/documents/names.js";
import { decode } from "../../io/documents/text.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import type { FileChange } from "../../io/tree/overlay.js";
import { resolvePath } from "../../io/tree/paths.js";
import type { Tree } from "../../io/tree/tree.js";
import { pickEntryFormat } from "../../units/entries.js";
import { findHookKey, hookRemoval, hooksIn } from "../../units/hook-entries.js";
import { cleanText, mergeLines } from "../../units/merge/three-way.js";
import { HOOKS, scriptName } from "../capabilities/hook.js";
import type { PlannedUnit } from "../plan/plan.js";

/** The original anamnesis pasted each skill, command and hook into AGENTS.md, for Codex. */
const PASTED = /^codex-(skill|cmd|hook)-(.+)$/;

function isReplacedAmong(rendered: readonly PlannedUnit[], region: string): boolean {
  const [, kind, name = ""] = PASTED.exec(region) ?? [];
  return rendered.some(({ unit: { address } }) =>
    kind === "hook"
      ? address.file === codex.hooks.file && [posix.basename(address.key), posix.parse(address.key).name].includes(name)
      : address.file === `${SHARED_SKILLS}/${slugify(name)}/SKILL.md`,
  );
}

/** A hook script has a new place, and takes its edit along. Undefined if that does not merge. */
function withMovedEdit({ unit: { address, base, ours }, owner }: PlannedUnit, rendered: readonly PlannedUnit[]) {
  const file = `${HOOKS}/${owner.fragment}/${scriptName(address.file)}`;
  const successor = rendered.find(({ unit, action }) => unit.id === file && action === "create");
  if (!successor?.theirs || !base || !ours || posix.dirname(address.file) !== ".claude/hooks") return undefined;
  const result = cleanText(mergeLines({ base: base.text, ours: ours.text, theirs: successor.theirs.text }));
  return result === undefined ? undefined : { ...successor, result };
}

/** Decides about what the original anamnesis wrote for the `fresh` fragments, and we render in another form or not at all. */
export function withLeftovers(units: readonly PlannedUnit[], fresh: ReadonlySet<string>): PlannedUnit[] {
  const plans = new Map(units.map((plan) => [plan.unit.id, plan]));
  for (const plan of units) {
    const { unit, owner, action } = plan;
    if (!unit.record?.inherited || !fresh.has(owner.fragment) || (action !== "remove" && action !== "release"))
      continue;
    const rendered = units.filter((other) => other.theirs && other.owner.fragment === owner.fragment);
    const moved = action === "release" ? withMovedEdit(plan, rendered) : undefined;
    if (moved) plans.set(moved.unit.id, moved);
    const isOrphan = PASTED.test(unit.address.key) && !isReplacedAmong(rendered, unit.address.key);
    plans.set(
      unit.id,
      isOrphan ? { ...plan, action: "orphaned" } : { ...plan, action: moved ? "remove" : action, isSuperseded: true },
    );
  }
  return [...plans.values()];
}

/** The original's manifest lists its hook scripts and not their registrations, which have to go with them. */
export async function withoutHooksRunning(tree: Tree, scripts: readonly string[]): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (const name of scripts.length > 0 ? HOOK_FILES : []) {
    const path = await resolvePath(tree, name);
    const bytes = await tree.read(path, MANAGED_FILE_BYTES);
    if (!bytes) continue;
    const host = pickEntryFormat(path);
    const saved = decode(bytes, path);
    const runsOne = (command: string) =>
      command
        .split(/[\s"';]+/)
        .some((word) => scripts.some((script) => word === script || word.endsWith(`/${script}`)));
    const nextIn = (text: string) =>
      hooksIn(host.document(text, path).value).find((hook) => !findHookKey(hook) && runsOne(hook.command));

    let text = saved;
    for (let hook = nextIn(text); hook; hook = nextIn(text)) {
      const list = `hooks/${hook.event}`;
      text = host.edit(text, path, [hookRemoval(hook)]);
      text = host.withoutScaffolding?.(text, (each) => each === list) ?? text;
    }
    if (text !== saved) changes.push({ path, bytes: Buffer.from(text) });
  }
  return changes;
}
