import { join, posix } from "node:path";
import { warning, type Finding } from "../../findings/finding.js";
import { withoutBraces } from "../../io/documents/braces.js";
import { toPlainText } from "../../io/documents/text.js";
import { tomlValue } from "../../io/documents/toml.js";
import { isList, isRecord, valueAt } from "../../io/documents/values.js";
import type { DetectRule } from "../../io/generated/fragment.js";
import { NEVER_THE_PROJECTS } from "../../io/git/project-files.js";
import { DOCUMENT_BYTES } from "../../io/tree/limits.js";
import { entryThrough, pathFlaw, readThrough } from "../../io/tree/paths.js";
import type { WorkTree } from "../../io/tree/work-tree.js";

const GLOB_DEPTH = 4;
const NOT_THE_PROJECTS = Array.from(NEVER_THE_PROJECTS, (name) => `**/${name}/**`);

const keysOf = (value: unknown) => (isRecord(value) ? Object.keys(value) : []);
const valuesOf = (value: unknown) => (isRecord(value) ? Object.values(value) : []);

function npmDependencies(manifest: unknown): string[] {
  const groups = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
  return groups.flatMap((group) => keysOf(valueAt(manifest, [group])));
}

/** The package in a requirement such as `FastAPI[standard]>=0.115`, spelled as PyPI compares it. */
const pythonName = (requirement: string) =>
  /^[\w.-]*/
    .exec(requirement.trim())?.[0]
    .toLowerCase()
    .replace(/[-_.]+/g, "-");

function pythonDependencies(manifest: unknown): (string | undefined)[] {
  const at = (path: string) => valueAt(manifest, path.split("."));
  const lists = [
    at("project.dependencies"),
    at("tool.uv.dev-dependencies"),
    ...["project.optional-dependencies", "dependency-groups"].map(at).flatMap(valuesOf),
  ];
  const poetryGroups = valuesOf(at("tool.poetry.group")).map((group) => valueAt(group, ["dependencies"]));
  return [
    ...lists.flatMap((list) => (isList(list) ? list : [])).filter((item) => typeof item === "string"),
    ...[at("tool.poetry.dependencies"), at("tool.poetry.dev-dependencies"), ...poetryGroups].flatMap(keysOf),
  ].map(pythonName);
}

/** Most folders hold nothing that a glob could start with, which their listing shows without a search. */
function mayMatchAmong(names: readonly string[], glob: string): boolean {
  const start = /^([\w.-]+)\//.exec(glob)?.[1];
  if (start !== undefined) return start === "." || names.includes(start);
  const ending = /^[^/]*?([\w.-]*)$/.exec(glob)?.[1] ?? "";
  return names.some((name) => name.endsWith(ending));
}

export interface Detector {
  /** Why `rule` matches, in words; undefined if it does not. */
  evidence(rule: DetectRule): Promise<string[] | undefined>;
  /** About the manifests that could not be read. */
  readonly findings: readonly Finding[];
}

/** Tests fragments' `detect` rules against the folder of one scope. */
export function detectorFor(tree: WorkTree, scope: string): Detector {
  const findings: Finding[] = [];
  const manifests = new Map<string, Promise<unknown>>();
  let listing: Promise<string[]> | undefined;

  async function parse(file: string): Promise<unknown> {
    try {
      const bytes = await readThrough(tree, file, DOCUMENT_BYTES);
      if (!bytes) return undefined;
      const text = toPlainText(bytes.toString());
      const value: unknown = file.endsWith(".json") ? JSON.parse(text) : tomlValue(text);
      if (value !== undefined) return value;
    } catch {
      // It is reported below.
    }
    findings.push(
      warning("detect-unreadable", "This file does not parse, so no fragment is suggested from it.", { file }),
    );
    return undefined;
  }

  function manifest(name: string): Promise<unknown> {
    const parsed = manifests.get(name) ?? parse(posix.join(scope, name));
    manifests.set(name, parsed);
    return parsed;
  }

  async function exists(pattern: string, kind: "file" | "folder"): Promise<string | undefined> {
    if (pathFlaw(pattern)) return undefined;
    if ((await entryThrough(tree, posix.join(scope, pattern)))?.kind === kind) return posix.normalize(pattern);
    if (!/[*{]/.test(pattern)) return undefined;
    const names = await (listing ??= tree.list(scope === "." ? "" : scope));
    const likely = (withoutBraces(pattern) ?? []).filter((each) => !pathFlaw(each) && mayMatchAmong(names, each));
    if (likely.length === 0) return undefined;

    const { default: glob } = await import("fast-glob");
    const patterns: string[] = [];
    // The search follows no link, but for those on the way to the folder in which it starts.
    for (const each of likely) {
      const starts = await Promise.all(
        glob.generateTasks(each).map(({ base }) => entryThrough(tree, posix.join(scope, base))),
      );
      if (starts.every(Boolean)) patterns.push(each);
    }
    const matches = glob.sync(patterns, {
      cwd: join(tree.root, scope),
      onlyFiles: kind === "file",
      onlyDirectories: kind === "folder",
      deep: GLOB_DEPTH,
      ignore: NOT_THE_PROJECTS,
      followSymbolicLinks: false,
      suppressErrors: true,
    });
    return matches.sort()[0];
  }

  async function hasInPyproject(name: string): Promise<boolean> {
    const pyproject = await manifest("pyproject.toml");
    const table = valueAt(pyproject, name.replace(/^\[|\]$/g, "").split("."));
    return isRecord(table) || pythonDependencies(pyproject).includes(pythonName(name));
  }

  async function evidence(rule: DetectRule): Promise<string[] | undefined> {
    const { any, all = [], file_exists, dir_exists, package_json_has, pyproject_has } = rule;
    const parts = await Promise.all(all.map(evidence));
    const demand = (holds: unknown, reason: string) => parts.push(holds ? [reason] : undefined);
    if (any) parts.push((await Promise.all(any.map(evidence))).find(Boolean));
    for (const [pattern, kind] of [
      [file_exists, "file"],
      [dir_exists, "folder"],
    ] as const) {
      const match = pattern && (await exists(pattern, kind));
      if (pattern) demand(match, `${match}${kind === "folder" && !match?.endsWith("/") ? "/" : ""} exists`);
    }
    if (package_json_has) {
      demand(
        npmDependencies(await manifest("package.json")).includes(package_json_has),
        `package.json has ${package_json_has}`,
      );
    }
    if (pyproject_has) demand(await hasInPyproject(pyproject_has), `pyproject.toml has ${pyproject_has}`);
    return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
  }

  return { evidence, findings };
}
