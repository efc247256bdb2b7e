import { join, posix } from "node:path";
import { warning, type Finding } from "../../findings/finding.js";
import { expandBraces } from "../../io/documents/braces.js";
import { toPlainText } from "../../io/documents/text.js";
import { readTomlValue } from "../../io/documents/toml.js";
import { isList, isRecord, valueAt } from "../../io/documents/values.js";
import type { DetectRule } from "../../io/generated/fragment.js";
import { FOREIGN_FOLDERS } from "../../io/git/project-files.js";
import { memo } from "../../io/tree/memo.js";
import { DOCUMENT_BYTES, findPathFlaw, readThrough, resolveEntry } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";

const GLOB_DEPTH = 4;
const FOREIGN_GLOBS = Array.from(FOREIGN_FOLDERS, (name) => `**/${name}/**`);

const listKeys = (value: unknown) => (isRecord(value) ? Object.keys(value) : []);
const listValues = (value: unknown) => (isRecord(value) ? Object.values(value) : []);

function listNpmDependencies(manifest: unknown): string[] {
  const groups = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
  return groups.flatMap((group) => listKeys(valueAt(manifest, [group])));
}

/** The package in a requirement such as `FastAPI[standard]>=0.115`, spelled as PyPI compares it. */
const toPythonName = (requirement: string) =>
  /^[\w.-]*/
    .exec(requirement.trim())?.[0]
    .toLowerCase()
    .replace(/[-_.]+/g, "-");

function listPythonDependencies(manifest: unknown): (string | undefined)[] {
  const at = (path: string) => valueAt(manifest, path.split("."));
  const lists = [
    at("project.dependencies"),
    at("tool.uv.dev-dependencies"),
    ...["project.optional-dependencies", "dependency-groups"].map(at).flatMap(listValues),
  ];
  const poetryGroups = listValues(at("tool.poetry.group")).map((group) => valueAt(group, ["dependencies"]));
  return [
    ...lists.flatMap((list) => (isList(list) ? list : [])).filter((item) => typeof item === "string"),
    ...[at("tool.poetry.dependencies"), at("tool.poetry.dev-dependencies"), ...poetryGroups].flatMap(listKeys),
  ].map(toPythonName);
}

/** Most folders hold nothing that a glob could start with, which their listing shows without a search. */
function mayMatchAmong(names: readonly string[], glob: string): boolean {
  const start = /^([\w.-]+)\//.exec(glob)?.[1];
  if (start !== undefined) return start === "." || names.includes(start);
  const ending = /^[^/]*?([\w.-]*)$/.exec(glob)?.[1] ?? "";
  return names.some((name) => name.endsWith(ending));
}

interface Detector {
  /** Why `rule` matches, in words; undefined if it does not. */
  evidence(rule: DetectRule): Promise<string[] | undefined>;
  /** Warnings about the manifests that could not be read. */
  readonly findings: readonly Finding[];
}

/** Tests fragments' `detect` rules against the folder of one scope. */
export function createDetector(tree: WorkTree, scope: string): Detector {
  const findings: Finding[] = [];
  const readManifest = memo((name) => parse(posix.join(scope, name)));
  let listing: Promise<string[]> | undefined;

  async function parse(file: string): Promise<unknown> {
    try {
      const bytes = await readThrough(tree, file, DOCUMENT_BYTES);
      if (!bytes) return undefined;
      const text = toPlainText(bytes.toString());
      const value: unknown = file.endsWith(".json") ? JSON.parse(text) : readTomlValue(text);
      if (value !== undefined) return value;
    } catch {
      // A file that cannot be read gets the same warning as one that does not parse.
    }
    const message = "This file does not parse, so no fragment is suggested from it.";
    findings.push(warning("detect-unreadable", message, { file }));
    return undefined;
  }

  /** The first path of that kind that `pattern` matches. */
  async function findMatch(pattern: string, kind: "file" | "folder"): Promise<string | undefined> {
    if (findPathFlaw(pattern)) return undefined;
    if ((await resolveEntry(tree, posix.join(scope, pattern)))?.kind === kind) return posix.normalize(pattern);
    if (!/[*{]/.test(pattern)) return undefined;
    const names = await (listing ??= tree.list(scope === "." ? "" : scope));
    const likely = (expandBraces(pattern) ?? []).filter((each) => !findPathFlaw(each) && mayMatchAmong(names, each));
    if (likely.length === 0) return undefined;

    const { default: glob } = await import("fast-glob");
    const patterns: string[] = [];
    // The search follows no link, but for those on the way to the folder in which it starts.
    for (const each of likely) {
      const tasks = glob.generateTasks(each);
      const starts = await Promise.all(tasks.map(({ base }) => resolveEntry(tree, posix.join(scope, base))));
      if (starts.every(Boolean)) patterns.push(each);
    }
    const matches = glob.sync(patterns, {
      cwd: join(tree.root, scope),
      onlyFiles: kind === "file",
      onlyDirectories: kind === "folder",
      deep: GLOB_DEPTH,
      ignore: FOREIGN_GLOBS,
      followSymbolicLinks: false,
      suppressErrors: true,
    });
    return matches.sort()[0];
  }

  async function hasInPyproject(name: string): Promise<boolean> {
    const pyproject = await readManifest("pyproject.toml");
    const table = valueAt(pyproject, name.replace(/^\[|\]$/g, "").split("."));
    return isRecord(table) || listPythonDependencies(pyproject).includes(toPythonName(name));
  }

  async function evidence(rule: DetectRule): Promise<string[] | undefined> {
    const { any, all = [], file_exists, dir_exists, package_json_has, pyproject_has } = rule;
    const parts = await Promise.all(all.map(evidence));
    const demand = (holds: unknown, reason: string) => parts.push(holds ? [reason] : undefined);
    if (any) parts.push((await Promise.all(any.map(evidence))).find(Boolean));
    if (file_exists) {
      const file = await findMatch(file_exists, "file");
      demand(file, `${file} exists`);
    }
    if (dir_exists) {
      const folder = await findMatch(dir_exists, "folder");
      demand(folder, `${folder?.replace(/\/?$/, "/")} exists`);
    }
    if (package_json_has) {
      const dependencies = listNpmDependencies(await readManifest("package.json"));
      demand(dependencies.includes(package_json_has), `package.json has ${package_json_has}`);
    }
    if (pyproject_has) demand(await hasInPyproject(pyproject_has), `pyproject.toml has ${pyproject_has}`);
    return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
  }

  return { evidence, findings };
}
