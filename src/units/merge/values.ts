import { isList, isRecord, sameValue, type Path } from "../../io/documents/values.js";
import { mapSides, type Sides } from "./three-way.js";

export interface ValueRules {
  /** What tells the items of the list at `path` apart. Undefined for a list that is one value. */
  identity(item: unknown, path: Path): string | undefined;
  /** The value where both sides changed one thing differently. Undefined leaves it out. */
  chooseOnClash(sides: Sides<unknown>, path: Path): unknown;
}

/** A list's items by their identities, if each has a different identity. */
export function indexItems(
  list: unknown,
  path: Path,
  identity: ValueRules["identity"],
): Map<string, unknown> | undefined {
  if (!isList(list)) return undefined;
  const items = new Map<string, unknown>();
  for (const item of list) {
    const key = identity(item, path);
    if (key === undefined || items.has(key)) return undefined;
    items.set(key, item);
  }
  return items;
}

const toEntries = (value: unknown) => (isRecord(value) ? new Map(Object.entries(value)) : undefined);
const isSame = (a: unknown, b: unknown) => sameValue([a ?? null, a === undefined], [b ?? null, b === undefined]);

/** Merges parsed documents: mappings by key, and lists by item, with ours first. Undefined is an absent value. */
export function mergeValues(sides: Sides<unknown>, rules: ValueRules, path: Path = []): unknown {
  if (isSame(sides.ours, sides.base)) return sides.theirs;
  if (isSame(sides.theirs, sides.base) || isSame(sides.theirs, sides.ours)) return sides.ours;

  function mergeByKey({ base, ours, theirs }: Sides<Map<string, unknown> | undefined>) {
    if (!base || !ours || !theirs) return undefined;
    return [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((key) => {
      const inner = mapSides({ base, ours, theirs }, (side) => side.get(key));
      const value = mergeValues(inner, rules, [...path, key]);
      return value === undefined ? [] : [[key, value] as const];
    });
  }
  const entries = mergeByKey(mapSides({ ...sides, base: sides.base ?? {} }, toEntries));
  if (entries) return Object.fromEntries(entries);
  const items = mergeByKey(
    mapSides(sides, (side) => indexItems(side ?? [], path, (...item) => rules.identity(...item))),
  );
  return items ? items.map(([, item]) => item) : rules.chooseOnClash(sides, path);
}
