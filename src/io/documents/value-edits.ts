import { getOwn, isList, isRecord, sameValue, setOwn, valueAt, withoutUndefined, type Path } from "./values.js";

export type ValueEdit =
  /** Replaces a value, or creates it with the keys that lead to it. */
  | { readonly kind: "set"; readonly path: Path; readonly value: unknown }
  /** Adds to the end of a list, and creates the keys that lead to it. */
  | { readonly kind: "append"; readonly path: Path; readonly value: unknown }
  /** Takes an item out of a list, or a key out of a mapping. */
  | { readonly kind: "remove"; readonly path: Path };

/** What an edit writes where its path does not exist yet. */
export const toNewValue = ({ kind, value }: Exclude<ValueEdit, { kind: "remove" }>): unknown =>
  kind === "set" ? value : [value];

/** What a document should mean after `edits`, worked out without its text. */
export function withEdits(document: unknown, edits: readonly ValueEdit[]): unknown {
  // A list that a YAML alias shares has to become two lists.
  const copy = withoutUndefined(document);
  for (const edit of edits) {
    const key = edit.path.at(-1) ?? "";
    let parent = copy;
    for (const step of edit.path.slice(0, -1)) {
      if (isRecord(parent) && valueAt(parent, [step]) === undefined) setOwn(parent, step, {});
      parent = valueAt(parent, [step]);
    }
    if (!isRecord(parent) && !isList(parent)) continue;
    if (edit.kind === "remove" && isList(parent)) parent.splice(Number(key), 1);
    else if (edit.kind === "remove") Reflect.deleteProperty(parent, key);
    else setOwn(parent, key, edit.kind === "set" ? edit.value : [valueAt(parent, [key]) ?? [], [edit.value]].flat());
  }
  return copy;
}

/** The edits that turn `from` into `to`, key by key. `diffLists` gives those for a list, which is otherwise one value. */
export function diffValues(
  from: unknown,
  to: unknown,
  path: Path = [],
  diffLists?: (from: unknown, to: unknown, path: Path) => ValueEdit[] | undefined,
): ValueEdit[] {
  if (to === undefined) return from === undefined ? [] : [{ kind: "remove", path }];
  if (from !== undefined && sameValue(from, to)) return [];
  if (!isRecord(from) || !isRecord(to)) return diffLists?.(from, to, path) ?? [{ kind: "set", path, value: to }];
  const keys = new Set([...Object.keys(to), ...Object.keys(from)]);
  return [...keys].flatMap((key) => diffValues(getOwn(from, key), getOwn(to, key), [...path, key], diffLists));
}
