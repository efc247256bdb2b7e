import { error, type Finding } from "../../findings/finding.js";
import { command } from "../../findings/wording.js";
import { getOwn } from "../../io/documents/values.js";
import type { Pin } from "../../io/generated/lock.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import { isGitEntry, listGitEntries } from "../../sources/agentfile/library-entries.js";
import type { Lock } from "../state/lock.js";

/** By the name of each git library. */
export type Pins = Readonly<Record<string, Pin>>;

/** Where the lock's pins no longer fit the Agentfile's libraries. It needs none of them. */
export function findStalePins(agentfile: Agentfile, lock: Lock): Finding[] {
  const stale = (message: string, path: (string | number)[], ...words: string[]) => [
    error("stale", message, { ...agentfile.locate(path), hint: command(...words) }),
  ];
  const listed = (agentfile.value.libraries ?? []).flatMap((entry, index) => {
    if (!isGitEntry(entry)) return [];
    const { name } = entry;
    const at = ["libraries", index];
    const pin = getOwn(lock.value.libraries, entry.name);
    if (!pin) return stale(`The library ${name} is not pinned yet.`, at, "update", "--apply");
    if (pin.ref !== entry.ref)
      return stale(`The library ${name} is still pinned by its earlier \`ref\`.`, at, "library", "update", name);
    const hasMoved = pin.git !== entry.git || pin.path !== entry.path;
    return hasMoved ? stale(`The library ${name} has moved since it was pinned.`, at, "update", "--apply") : [];
  });
  const names = new Set(listGitEntries(agentfile.value).map(({ name }) => name));
  const dropped = Object.keys(lock.value.libraries ?? {})
    .filter((name) => !names.has(name))
    .flatMap((name) =>
      stale(`The lock pins the library ${name}, which the Agentfile no longer has.`, [], "update", "--apply"),
    );
  return [...listed, ...dropped];
}
