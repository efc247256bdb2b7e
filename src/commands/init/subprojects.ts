import { posix } from "node:path";
import { readJsonValue } from "../../io/documents/json.js";
import { toPlainText } from "../../io/documents/text.js";
import { readTomlValue } from "../../io/documents/toml.js";
import { compare, isList, valueAt } from "../../io/documents/values.js";
import { readYamlValue } from "../../io/documents/yaml.js";
import { findFiles } from "../../io/git/project-files.js";
import { DOCUMENT_BYTES, normalisePath, readIfPossible } from "../../io/tree/tree.js";
import type { WorkTree } from "../../io/tree/work-tree.js";

const MANIFESTS = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile"];
const NOT_SUBPROJECTS = /(?:^|\/)(?:\.[^/]+|fixtures|__fixtures__|testdata|templates)\//;
const SUBPROJECT_DEPTH = 4;

const strings = (list: unknown) => (isList(list) ? list.filter((item) => typeof item === "string") : []);

function listMembers(toml: string, ...table: string[]): string[] {
  const list = (key: string) => strings(valueAt(readTomlValue(toml), [...table, key]));
  return [...list("members"), ...list("exclude").map((glob) => `!${glob}`)];
}

const listNpmWorkspaces = (json: string) =>
  [["workspaces"], ["workspaces", "packages"]].flatMap((path) => strings(valueAt(readJsonValue(json), path)));

const listPnpmPackages = (yaml: string) => strings(valueAt(readYamlValue(yaml), ["packages"]));

function listGoModules(text: string): string[] {
  const directives = text.replace(/\/\/.*/g, "").matchAll(/^\s*use\b\s*(?:\(([^)]*)\)|(.*))/gm);
  return Array.from(directives, ([, block, single = ""]) => (block ?? single).split("\n"))
    .flat()
    .map((line) => line.trim().replace(/^["`](.*)["`]$/, "$1"))
    .filter(Boolean);
}

/** Where each tool lists a workspace's members, as globs. A glob that starts with `!` leaves folders out. */
const WORKSPACES: readonly { file: string; manifest: string; globs(text: string): string[] }[] = [
  { file: "package.json", manifest: "package.json", globs: listNpmWorkspaces },
  { file: "pnpm-workspace.yaml", manifest: "package.json", globs: listPnpmPackages },
  { file: "pyproject.toml", manifest: "pyproject.toml", globs: (text) => listMembers(text, "tool", "uv", "workspace") },
  { file: "Cargo.toml", manifest: "Cargo.toml", globs: (text) => listMembers(text, "workspace") },
  { file: "go.work", manifest: "go.mod", globs: listGoModules },
];

/**
 * The folders that should be scopes, each with the reason: a workspace's members, other folders with a manifest, and
 * folders with an AGENTS.md, which Claude Code would stop reading once the root has a CLAUDE.md.
 */
export async function findSubprojects(tree: WorkTree): Promise<Map<string, string>> {
  const { default: micromatch } = await import("micromatch");
  const markers = [...MANIFESTS, "AGENTS.md"];
  const files = await findFiles(tree, (path) => path.includes("/") && markers.includes(posix.basename(path)));
  const declared = await Promise.all(
    WORKSPACES.map(async (workspace) => {
      const { file, manifest } = workspace;
      const bytes = await readIfPossible(tree, file, DOCUMENT_BYTES);
      const listed = bytes ? workspace.globs(toPlainText(bytes.toString())) : [];
      const matches = (folder: string, isExclusion: boolean) =>
        listed
          .filter((glob) => glob.startsWith("!") === isExclusion)
          .some((glob) => micromatch.isMatch(folder, normalisePath(glob.replace(/^!/, "")), { dot: true }));
      return { file, manifest, matches };
    }),
  );

  const reasons = new Map<string, string>();
  for (const path of files.sort(compare)) {
    const folder = posix.dirname(path);
    const name = posix.basename(path);
    const workspaces = declared.filter(({ manifest }) => manifest === name);
    if (workspaces.some(({ matches }) => matches(folder, true))) continue;
    const member = workspaces.find(({ matches }) => matches(folder, false));
    const isNear = name === "AGENTS.md" || folder.split("/").length <= SUBPROJECT_DEPTH;
    if (member) reasons.set(folder, `is a workspace in ${member.file}`);
    else if (isNear && !NOT_SUBPROJECTS.test(path) && !reasons.has(folder)) reasons.set(folder, `has its own ${name}`);
  }
  return new Map([...reasons].sort(([a], [b]) => compare(a, b)));
}
