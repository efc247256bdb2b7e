import { posix } from "node:path";
import { parseJson } from "../../io/documents/json.js";
import type { DocumentFormat } from "../../io/documents/pipeline.js";
import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import { DOCUMENT_BYTES, listFoldersDownTo, type Tree } from "../../io/tree/tree.js";
import { AIF } from "../layout.js";

/** What the formats of Intentloom's documents have in common. */
export function defineFormat<T>(validate: DocumentFormat<T>["validate"], check?: (value: T) => DocumentProblem[]) {
  const version = { field: "schemaVersion", supported: ["1"] };
  return { limit: DOCUMENT_BYTES, parse: parseJson, version, validate, check } satisfies DocumentFormat<T>;
}

/** Intentloom looks for no document in build output or in other people's code. */
export const isInBuildFolder = (path: string): boolean =>
  /(?:^|\/)(?:\.cache|\.next|\.turbo|build|coverage|dist|out|target|vendor|\.nx\/(?:cache|workspace-data|installation))\/(?!SKILL\.md$)/.test(
    path,
  );

/** The folder from which the paths in a document start: the nearest above it that holds .aif, or else the root. */
export async function findDocumentRoot(tree: Tree, path: string): Promise<string> {
  for (const folder of listFoldersDownTo(posix.dirname(path)).toReversed())
    if (await tree.entry(posix.join(folder, AIF))) return folder;
  return ".";
}
