import { join } from "node:path";
import { replaceFile } from "../engine/write/disk.js";
import { openStateFolder, withRunLock } from "../engine/write/run-lock.js";
import { attempt, Refusal, writeOutside } from "../findings/finding.js";
import { readDocumentAt, STORED_JSON, type DocumentFormat } from "../io/documents/pipeline.js";
import { validate as validateSettings, type DnaState } from "../io/generated/dna-state.js";
import { validate as validateRun, type WorkflowRun } from "../io/generated/workflow-run.js";
import { workTree } from "../io/tree/work-tree.js";
import { DNA_STATE } from "./layout.js";

/** Each change takes a moment, and many agents may come at once. */
const MOST_TRIES = 300;

/** One of this clone's own files, which outlives any process. */
function defineStateFile<T>(name: string, validate: DocumentFormat<T>["validate"]) {
  const path = `${DNA_STATE}/${name}`;
  const format: DocumentFormat<T> = { ...STORED_JSON, validate };

  async function read(root: string): Promise<T | undefined> {
    const document = await attempt(() => readDocumentAt(format, workTree(root), path));
    if (!(document instanceof Refusal)) return document?.value;
    throw new Refusal(document.findings.map((finding) => ({ ...finding, hint: "Delete this file to start afresh." })));
  }

  /** Reads, changes and writes the file while nobody else does. */
  async function change(root: string, next: (current: T | undefined) => T | Promise<T>): Promise<T> {
    await openStateFolder(root, DNA_STATE);
    const save = async () => {
      const value = await next(await read(root));
      writeOutside(() => replaceFile(join(root, path), `${JSON.stringify(value, undefined, 2)}\n`));
      return value;
    };
    return withRunLock(root, save, MOST_TRIES);
  }
  return { read, change };
}

export const NO_SETTINGS: DnaState = { schemaVersion: "1", contexts: [] };

export const SETTINGS = defineStateFile<DnaState>("settings.json", validateSettings);
export const RUN = defineStateFile<WorkflowRun>("run.json", validateRun);
