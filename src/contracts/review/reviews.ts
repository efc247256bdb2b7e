import { readLock } from "../../engine/state/lock.js";
import { attempt, distinct, error, Refusal, unlessRefused, type Finding } from "../../findings/finding.js";
import { getOwn } from "../../io/documents/values.js";
import { requireCommit, requireRepository } from "../../io/git/open.js";
import { findFiles } from "../../io/git/project-files.js";
import type { Repository } from "../../io/git/repository.js";
import { LOCK } from "../../io/tree/layout.js";
import { isFile, MANAGED_FILE_BYTES, readThrough } from "../../io/tree/tree.js";
import { workTree, type WorkTree } from "../../io/tree/work-tree.js";
import { findAnonymousSchemas, isSkipped } from "../deepschema/discovery.js";
import { openSchemas, type Schema } from "../deepschema/schemas.js";
import { selectFiles } from "../validation/selection.js";
import { listChangedPaths } from "../validation/views.js";
import { computeReviewId, hasPassed, savePrompts, toPromptPath } from "./passes.js";
import { buildReviewPrompt, buildReviewRule, type ReviewRule } from "./rules.js";

const USUAL_BASES = ["refs/remotes/origin/HEAD", "origin/main", "origin/master", "main", "master"];

async function findUsualBase(repository: Repository): Promise<string | undefined> {
  for (const name of USUAL_BASES) {
    const commit = await repository.resolve(name);
    if (commit) return commit;
  }
  return undefined;
}

/** The files that this branch and the work tree have changed since they left `base`, or the main branch. */
async function listChangedFiles(root: string, base: string | undefined): Promise<string[]> {
  const repository = await requireRepository(root, "Unless it is given files, review");
  const head = await repository.resolve("HEAD");
  const other =
    base === undefined ? ((await findUsualBase(repository)) ?? head) : await requireCommit(repository, base);
  // A shallow clone may hold no common commit, and then all that differs counts.
  const from = head && other ? ((await repository.mergeBase(head, other)) ?? other) : head;
  return listChangedPaths(repository, from, "anywhere");
}

/** One rule for one file. */
interface Review {
  readonly id: string;
  readonly rule: string;
  readonly file: string;
  readonly schema: string;
  readonly promptFile: string;
  readonly prompt: string;
}

interface Reviews {
  /** The reviews that have not passed. */
  readonly reviews: readonly Review[];
  readonly rules: readonly ReviewRule[];
  readonly passed: number;
  readonly findings: readonly Finding[];
}

export const toOutstandingFinding = ({ file, rule, promptFile }: Review): Finding =>
  error("review-outstanding", `${rule} has not passed.`, { file, hint: `Give a reviewer its prompt: ${promptFile}` });

/** A rule for a program to read. */
export const toRuleJson = ({ references, findings: _findings, ...rule }: ReviewRule) => ({
  ...rule,
  references: references.map(({ file }) => file),
});

/** The files that are changed in git, and those of them that anamnesis wrote and a fragment's author answers for. */
async function readChanges(tree: WorkTree, base: string | undefined) {
  const files = await listChangedFiles(tree.root, base);
  const lock = await unlessRefused(() => readLock(tree, LOCK));
  return { files, managed: new Set(files.filter((file) => getOwn(lock?.value.units, file))) };
}

/** Writes a prompt for each review that is outstanding. `paths` are from the root; with none, git says what has changed. */
export async function prepareReviews(root: string, paths: readonly string[], base?: string): Promise<Reviews> {
  const tree = workTree(root);
  const schemas = await openSchemas(tree, root);
  const { named, found } = await selectFiles(tree, paths, (folder) => findFiles(tree, () => true, isSkipped, folder));
  const { files, managed } =
    paths.length > 0 ? { files: [...named, ...found], managed: new Set() } : await readChanges(tree, base);

  const rules = new Map<Schema, ReviewRule | undefined>();
  const reviews: Review[] = [];
  const findings = [...schemas.unreadable];
  let passed = 0;
  for (const file of files) {
    const applying = await schemas.findApplicable(file);
    if (applying.schemas.length + applying.broken.length === 0 || !(await isFile(tree, file))) continue;
    findings.push(...applying.broken);
    for (const schema of applying.schemas.filter(({ origin }) => origin !== "standard" || !managed.has(file))) {
      const rule = rules.has(schema) ? rules.get(schema) : await buildReviewRule(schema);
      rules.set(schema, rule);
      if (!rule) continue;
      const bytes = await attempt(() => readThrough(tree, file, MANAGED_FILE_BYTES));
      if (bytes instanceof Refusal) findings.push(...bytes.findings);
      if (!(bytes instanceof Buffer)) continue;
      findings.push(...rule.findings);
      const id = computeReviewId(rule, file, bytes);
      if (hasPassed(root, id)) {
        passed++;
        continue;
      }
      const prompt = buildReviewPrompt(rule, id, root, file, bytes);
      reviews.push({ id, rule: rule.name, file, schema: rule.schema, promptFile: toPromptPath(id), prompt });
    }
  }
  await savePrompts(root, reviews);
  return { reviews, passed, rules: [...rules.values()].flatMap((rule) => rule ?? []), findings: distinct(findings) };
}

/** Every rule: the named schemas' by priority, and then the anonymous ones' by path. */
export async function listAllRules(root: string): Promise<Pick<Reviews, "rules" | "findings">> {
  const tree = workTree(root);
  const { named, resolve } = await openSchemas(tree, root);
  const schemas = [...named, ...(await findAnonymousSchemas(tree))].map(resolve);
  const built = schemas.flatMap((schema) => (schema instanceof Refusal ? [] : [buildReviewRule(schema)]));
  const rules = (await Promise.all(built)).filter((rule) => rule !== undefined);
  const failures = schemas.filter((schema) => schema instanceof Refusal);
  return { rules, findings: distinct([...failures, ...rules].flatMap(({ findings }) => findings)) };
}
