import { dirname, join } from "node:path";
import { openSchemas } from "../../contracts/deepschema/schemas.js";
import { findContractRoot } from "../../contracts/layout.js";
import { createJudge, type Judgement } from "../../contracts/validation/judge.js";
import { detectType, type ValidationRules } from "../../contracts/validation/kind.js";
import type { ValidationResult } from "../../contracts/validation/result.js";
import { findCompanions, findSourceMaps, selectFiles } from "../../contracts/validation/selection.js";
import { openStagedView, openWorkView, refuseUnknownBase } from "../../contracts/validation/views.js";
import { isFolder, resolveStartFolder, resolveTypedPath, type StartOptions } from "../../engine/project.js";
import { distinct, info, refuse, warning, type Finding } from "../../findings/finding.js";
import { didYouMean, joinWords, pluralise } from "../../findings/wording.js";
import { groupBy } from "../../io/documents/values.js";
import { locateGit } from "../../io/git/location.js";
import { toTreePath } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";
import { KINDS } from "./kinds.js";

export interface ValidateOptions extends StartOptions, ValidationRules {
  readonly type?: string;
  readonly staged?: boolean;
  /** The commit that holds each document's previous state. */
  readonly base?: string;
  readonly runCommands?: boolean;
}

export interface Validation {
  readonly results: readonly ValidationResult[];
  readonly findings: readonly Finding[];
}

/** A path in another repository, or outside the project, is judged among its own neighbours. */
function findRootFor(home: string, absolute: string): string {
  const folder = isFolder(absolute) ? absolute : dirname(absolute);
  if (toTreePath(home, absolute) !== undefined && locateGit(folder)?.top === locateGit(home)?.top) return home;
  return findContractRoot(folder.replace(/[\\/]\.(?:aif|anamnesis)$/, ""));
}

async function openView(root: string, home: string, { staged, base }: ValidateOptions) {
  await refuseUnknownBase(root, base);
  if (staged) return openStagedView(root, base);
  const tree = workTree(root, (path) => (root === home ? path : join(root, path)));
  return { view: openWorkView(tree, await openSchemas(tree, root), base), changed: undefined };
}

async function validateUnder(root: string, home: string, paths: readonly string[], options: ValidateOptions) {
  const { view, changed } = await openView(root, home, options);
  const { tree } = view;
  const touched = changed && [...changed, ...(await findSourceMaps(view, changed))];
  const { named, found } = await selectFiles(tree, paths, async (folder) => touched ?? view.files(folder));
  const judge = createJudge(KINDS, view, options);
  const asked = new Set(named);
  const pending = new Set([...named, ...found]);
  const judged: Judgement[] = [];
  const findings = [...view.schemas.unreadable];

  for (const path of pending) {
    const type = (asked.has(path) ? options.type : undefined) ?? (await detectType(KINDS, tree, path, asked.has(path)));
    // In a folder, --type picks the documents to judge.
    if (options.type !== undefined && type !== options.type) continue;
    const verdict = await judge(path, type);
    if (verdict) judged.push(verdict);
    else if (asked.has(path)) {
      const hint = "If it is a document that anamnesis knows, say which with --type.";
      const message = "No DeepSchema applies to this file, and its path gives no type.";
      findings.push(warning("file-unrecognised", message, { file: tree.name(path), hint }));
    }
    for (const companion of await findCompanions(view, path, type)) pending.add(companion);
  }
  return { judged, findings: [...findings, ...judged.flatMap((each) => each.findings)] };
}

export async function validatePaths(paths: readonly string[], options: ValidateOptions): Promise<Validation> {
  if (options.type !== undefined && !KINDS.has(options.type))
    refuse("usage", "--type names no type of document.", {
      hint: didYouMean(options.type, KINDS.keys()) ?? `Use ${joinWords([...KINDS.keys()], "or")}.`,
    });
  const start = resolveStartFolder(options);
  const home = findContractRoot(start);
  const absolutes = paths.length > 0 ? paths.map((path) => resolveTypedPath(start, path)) : [home];
  const parts = [];
  for (const [root, inRoot] of groupBy(absolutes, (absolute) => findRootFor(home, absolute))) {
    const treePaths = inRoot.flatMap((absolute) => toTreePath(root, absolute) ?? []);
    parts.push(await validateUnder(root, home, treePaths, options));
  }

  const judged = parts.flatMap((part) => part.judged);
  const partial = judged.filter(({ isPartial }) => isPartial).length;
  const message = `The DeepSchemas of ${pluralise(partial, "file")} have commands, which were not run.`;
  const skipped = info("commands-skipped", message, { hint: "If you trust this repository, add --run-commands." });
  return {
    results: judged.map(({ result }) => result),
    findings: distinct([...parts.flatMap(({ findings }) => findings), ...(partial > 0 ? [skipped] : [])]),
  };
}
