import { join } from "node:path";
import { readJsonValue } from "../../io/documents/json.js";
import { readDocument } from "../../io/documents/pipeline.js";
import { fromLines } from "../../io/documents/text.js";
import { valueAt } from "../../io/documents/values.js";
import { inlineYaml } from "../../io/documents/yaml-scalars.js";
import { installationFolder } from "../../io/tree/installation.js";
import { DOCUMENT_BYTES, readIfPossible, type Tree } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";
import { DNA } from "./format.js";

const NAMES = ["build", "lint", "test", "typecheck"];
const MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

type Checks = Record<string, string | false>;

function findPackageChecks(text: string, files: readonly string[]): Checks {
  const manifest = readJsonValue(text);
  const declared = /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(String(valueAt(manifest, ["packageManager"])))?.[0];
  const manager = declared ?? Object.entries(MANAGERS).find(([lockfile]) => files.includes(lockfile))?.[1] ?? "npm";
  const dependsOn = (name: string) =>
    ["dependencies", "devDependencies"].some((list) => valueAt(manifest, [list, name]) !== undefined);
  const findScript = (name: string) => {
    const body = valueAt(manifest, ["scripts", name]);
    return typeof body === "string" && !body.includes("no test specified") && `${manager} run ${name}`;
  };
  return {
    ...Object.fromEntries(NAMES.map((name) => [name, findScript(name)])),
    vitest_run: dependsOn("vitest") && "node_modules/.bin/vitest run",
    tsc_no_errors: dependsOn("typescript") && "node_modules/.bin/tsc --noEmit",
  };
}

function findPythonChecks(text: string, files: readonly string[]): Checks {
  const runner = files.includes("uv.lock") ? "uv run " : files.includes("poetry.lock") ? "poetry run " : "";
  const ifUsed = (tool: string, args: string) => text.includes(tool) && `${runner}${tool}${args}`;
  return { lint: ifUsed("ruff", " check"), test: ifUsed("pytest", ""), typecheck: ifUsed("mypy", " .") };
}

function findDartChecks(text: string): Checks {
  const tool = /\bsdk: *flutter\b/.test(text) ? "flutter" : "dart";
  return { lint: `${tool} analyze`, test: `${tool} test` };
}

/** The first file that gives a name wins, so the project's own scripts come before its toolchain's usual commands. */
const SOURCES: Record<string, (text: string, files: readonly string[]) => Checks> = {
  "package.json": findPackageChecks,
  Makefile: (text) =>
    Object.fromEntries(NAMES.map((name) => [name, new RegExp(`^${name} *:(?!=)`, "m").test(text) && `make ${name}`])),
  "pyproject.toml": findPythonChecks,
  "Cargo.toml": () => ({ build: "cargo build", lint: "cargo clippy -- -D warnings", test: "cargo test" }),
  "go.mod": () => ({ build: "go build ./...", lint: "go vet ./...", test: "go test ./..." }),
  "pubspec.yaml": findDartChecks,
};

/** A bindings.yaml with the commands that the project already has. */
export async function draftBindings(tree: Tree): Promise<string> {
  const files = await tree.list("");
  const checks = new Map<string, string>();
  for (const [file, findChecks] of Object.entries(SOURCES)) {
    const bytes = await readIfPossible(tree, file, DOCUMENT_BYTES);
    for (const [name, text] of Object.entries(bytes ? findChecks(String(bytes), files) : {}))
      if (text && !checks.has(name)) checks.set(name, text);
  }
  return fromLines([
    "# The commands behind the names in Intent DNA. They run in Bash, from the project's root.",
    "",
    "# A check passes if it exits 0. Checkpoints use build, lint and test, and post_checks any name.",
    "checks:",
    ...Array.from(checks, ([name, text]) => `  ${name}: ${inlineYaml(text)}`),
    ...NAMES.slice(0, 3).flatMap((name) => (checks.has(name) ? [] : [`  # ${name}: make ${name}`])),
    "",
    "# A fact is the last line printed, if that is true, false or a number, and else whether the command exits 0.",
    "facts:",
    "  # coverage: { command: ./scripts/coverage.sh, when: commit }",
  ]);
}

const openTemplates = () => workTree(join(installationFolder(), "schemas/dna-templates"));

export const listTemplateNames = async (): Promise<string[]> =>
  (await openTemplates().list("")).map((name) => name.replace(/\.yaml$/, ""));

export async function readTemplate(name: string) {
  const file = `${name}.yaml`;
  return readDocument(DNA, file, (await openTemplates().read(file, DNA.limit)) ?? Buffer.alloc(0));
}

export const STARTER_LAYER = `# After a change: anamnesis update --apply. To see what is enforced: anamnesis dna explain.
version: "0.1.0"
id: project
name: This project
type: project
cascade:
  inherits: ["species:default"]
genes:
  shared_history:
    description: Leave what others have pulled as it is
    codons:
      - { type: threshold, condition: force_push == false }
      - { type: attract, target: a new commit that reverts }
contexts: {}
`;
