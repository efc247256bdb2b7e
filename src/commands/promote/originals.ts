import type { Client } from "../../clients/client.js";
import { locateUnit } from "../../engine/check/drift.js";
import type { Plan } from "../../engine/plan/plan.js";
import type { Choice } from "../../engine/plan/resolve-unit.js";
import { listFragments } from "../../engine/render/requests.js";
import type { ResolvedUpdate } from "../../engine/update.js";
import { info, warning, type Finding } from "../../findings/finding.js";
import { command, formatWays } from "../../findings/wording.js";
import { decode } from "../../io/documents/text.js";
import { overlay, type FileChange } from "../../io/tree/overlay.js";
import { MANAGED_FILE_BYTES, resolvePath, type Tree } from "../../io/tree/tree.js";
import { pickEntryFormat } from "../../units/entries.js";
import { unitId } from "../../units/format.js";
import { holdsEntries } from "../../units/formats.js";
import { hookRemoval, listHooks } from "../../units/hook-entries.js";
import { refusePromotion, type Original, type Part } from "./part.js";

/** Keys that say nothing which a client would not assume. */
const withoutDefaults = (text: string) => text.replace(/^(?:type = "(?:stdio|http)"|\w+ = (?:\[\]|\{\}))\n/gm, "");

/**
 * Resolves each file or entry that is already where the fragment puts its own. An original gives way, since the fragment
 * now holds it. Anything else, and an entry with keys that a fragment cannot have, stays as a kept edit.
 */
export function chooseAdoptions(plan: Plan, parts: readonly Part[], mayRunCode: boolean) {
  const byUnit = new Map<string, Choice>();
  const findings: Finding[] = [];
  const originals = parts.flatMap((part) => part.originals);
  const ids = new Set(originals.map((original) => unitId({ key: "", ...original })));
  for (const { unit, conflict, theirs, needsConsent, owner } of plan.units) {
    if (conflict?.kind !== "two-way") continue;
    const isEntry = holdsEntries(unit.address.format);
    const isSame = isEntry
      ? withoutDefaults(unit.ours?.text ?? "") === withoutDefaults(theirs?.text ?? "")
      : ids.has(unit.id);
    const losesKeys = unit.address.file.endsWith(".toml") && !isEntry;
    byUnit.set(unit.id, { kind: isSame && !losesKeys && (mayRunCode || !needsConsent) ? "adopt" : "ours" });
    if (isSame || ids.has(unit.id)) continue;
    byUnit.set(unit.id, { kind: "apart" });
    const hint = formatWays(
      ["see how", command("diff", unit.id)],
      [`take ${owner.fragment}'s`, command("restore", unit.id)],
    );
    const message = `This differs from what ${owner.fragment} now has, and stays as a kept edit.`;
    findings.push(warning("promote-clash", message, { ...locateUnit(unit), hint }));
  }
  // Keeping what is there writes nothing, so it needs no consent.
  const kept = [...byUnit].filter(([, { kind }]) => kind !== "adopt").map(([id]) => id);
  return { choices: { byUnit, consent: mayRunCode || new Set(kept) }, findings };
}

async function planRemoval(tree: Tree, original: Original): Promise<FileChange | undefined> {
  const path = await resolvePath(tree, original.file);
  const bytes = await tree.read(path, MANAGED_FILE_BYTES);
  if (!bytes) return undefined;
  if (original.kind === "file") return { path, bytes: undefined };
  const format = pickEntryFormat(path);
  const saved = decode(bytes, path);
  if (original.kind === "entry") {
    const text = format.splice(saved, new Map([[original.key, { kind: "remove" }]]), [], path);
    return { path, bytes: Buffer.from(text ?? "") };
  }
  const hook = listHooks(format.document(saved, path).value).find(({ command: each }) => each === original.command);
  return hook && { path, bytes: Buffer.from(format.edit(saved, path, [hookRemoval(hook)])) };
}

/** Takes away the originals that the fragment writes somewhere else, which would otherwise be there twice. */
export async function withoutOriginals(resolved: ResolvedUpdate, parts: readonly Part[]) {
  const { project, isSelected } = resolved.update;
  const promoted = listFragments(project.agentfile.value).filter(isSelected);
  const isServed = ({ id }: Client) => promoted.some(({ inputs }) => inputs.tools[id]);
  const changes: FileChange[] = [];
  const findings: Finding[] = [];

  for (const part of parts) {
    const sources = new Set(part.files.map(({ name }) => name));
    const isWithheld = resolved.units.some(
      ({ action, planned }) => action === "withheld" && (sources.has(planned.owner.source) || part.files.length === 0),
    );
    for (const original of part.originals) {
      const { client, file } = original;
      const id = unitId({ key: "", ...original, file: await resolvePath(project.tree, file) });
      if (original.kind !== "hook" && resolved.units.some(({ planned }) => planned.unit.id === id)) continue;
      if (client && !isServed(client)) {
        const message = `${part.from} stays too, since ${client.id} is not among the Agentfile's tools.`;
        findings.push(info("promoted", message));
        continue;
      }
      if (isWithheld) {
        const message = "This has to move, and it can run code, so that needs your consent.";
        refusePromotion(file, message, "Run the command again with --trust.");
      }
      const change = await planRemoval(overlay(project.tree, [...resolved.changes, ...changes]), original);
      if (change) changes.push(change);
    }
  }
  return { changes, findings };
}
