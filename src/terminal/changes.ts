import { pluralise } from "../findings/wording.js";
import { textOrSummary } from "../io/documents/text.js";
import { BACKUPS, BASES, DATA_DIR, LOCK, STATE } from "../io/tree/layout.js";
import { MANAGED_FILE_BYTES } from "../io/tree/limits.js";
import type { FileChange } from "../io/tree/overlay.js";
import { isWithin } from "../io/tree/paths.js";
import type { Tree } from "../io/tree/tree.js";
import type { TextChange } from "./diff.js";
import { paint, toPrintable } from "./printable.js";

const isBookkeeping = (path: string) =>
  [BASES, STATE, LOCK, `${DATA_DIR}/.gitignore`, `${DATA_DIR}/.gitattributes`].some((own) => isWithin(own, path));

/** The changes that a person would review: all but the lock and the bases. */
export async function listReviewableChanges(tree: Tree, changes: readonly FileChange[]): Promise<TextChange[]> {
  const shown = changes.filter(({ path }) => !isBookkeeping(path));
  return Promise.all(
    shown.map(async ({ path, bytes }) => {
      const present = await tree.read(path, MANAGED_FILE_BYTES);
      return { name: path, before: present && textOrSummary(present), after: bytes && textOrSummary(bytes) };
    }),
  );
}

export function describeWrite(changes: readonly FileChange[], backup: string, undo = "anamnesis undo"): string[] {
  const names = [...new Set(changes.map(({ path }) => path))].filter((path) => !isBookkeeping(path));
  const books =
    changes.some(({ path }) => path.endsWith(".base")) && !changes.some(({ path }) => path === LOCK)
      ? "the bases"
      : "the lock";
  const what = names.length === 0 ? books : names.length > 4 ? pluralise(names.length, "file") : names.join(", ");
  return [
    toPrintable(`Changed ${what}.`),
    paint("dim", `  backup   ${BACKUPS}/${backup}`),
    paint("dim", `  undo     ${undo}`),
  ];
}
