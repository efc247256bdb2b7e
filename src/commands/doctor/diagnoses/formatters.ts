import { posix } from "node:path";
import ignore from "ignore";
import micromatch from "micromatch";
import { unlessRefused, warning } from "../../../findings/finding.js";
import { pluralise } from "../../../findings/wording.js";
import { spliceJson } from "../../../io/documents/json-splice.js";
import { readJsoncValue } from "../../../io/documents/json.js";
import { decode, spliceLines, splitSavedLines, toLines, toPlainText } from "../../../io/documents/text.js";
import { groupBy, isList, isRecord, valueAt, type Path } from "../../../io/documents/values.js";
import { spliceYaml } from "../../../io/documents/yaml-splice.js";
import { readYamlValue } from "../../../io/documents/yaml.js";
import { BASES } from "../../../io/tree/layout.js";
import { memo } from "../../../io/tree/memo.js";
import { MANAGED_FILE_BYTES, resolvePath, type Tree } from "../../../io/tree/tree.js";
import { findFences } from "../../../units/fences.js";
import { writes, type Diagnosis, type Problem } from "../examination.js";

/** How a formatter is told to leave files alone. The path of a folder ends in `/`. */
interface Exclusions {
  readonly file: string;
  has(path: string): boolean;
  /** The text of the file with `paths` excluded too. */
  add(paths: readonly string[]): string;
}

interface Formatter {
  readonly name: string;
  readonly exclusions: Exclusions;
  rewrites(path: string, text: string): boolean;
}

/** The text of each file at the top of the project that says something about formatters. */
type Settings = ReadonlyMap<string, string>;

const SETTINGS = /prettier|dprint|biome|markdownlint|^(?:package\.json|\.gitignore|\.pre-commit-config\.yaml)$/;

const findFile = (settings: Settings, name: RegExp) => [...settings.keys()].find((file) => name.test(file));
const isYaml = (file: string) => /\.ya?ml$/.test(file);
const readValue = (settings: Settings, file = "") =>
  (isYaml(file) ? readYamlValue : readJsoncValue)(settings.get(file) ?? "");

function listStrings(value: unknown, path: Path): string[] {
  const list = valueAt(value, path);
  return isList(list) ? list.filter((item) => typeof item === "string") : [];
}

function findDependency(settings: Settings, name: string): string | undefined {
  const manifest = readValue(settings, "package.json");
  const range = valueAt(manifest, ["devDependencies", name]) ?? valueAt(manifest, ["dependencies", name]);
  return typeof range === "string" ? range : undefined;
}

const isInstalled = (settings: Settings, name: string, hook = name) =>
  findDependency(settings, name) !== undefined ||
  new RegExp(`^[ -]*(?:id|entry):.*\\b${hook}(?![\\w-])`, "m").test(settings.get(".pre-commit-config.yaml") ?? "");

function matchAsGit(patterns: string | readonly string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => rules.ignores(path);
}

/** The last glob that matches the path, or a folder above it, decides. */
function matchAsGlobs(globs: readonly string[], path: string): boolean {
  const last = globs.findLast((glob) => {
    const pattern = glob.replace(/^!*(?:\.\/)?|\/$/g, "");
    return pattern !== "" && micromatch.isMatch(path, [pattern, `${pattern}/**`], { dot: true });
  });
  return last !== undefined && !last.startsWith("!");
}

const escapeGlob = (path: string) => path.replace(/[\\*?[\]{}]|^[#!]| $/g, "\\$&");
/** For dprint, and Biome 1, whose globs have no backslash. */
const escapeInBrackets = (path: string) => path.replace(/[*?[{}]/g, "[$&]");
/** Without a slash inside it, a pattern would match in every folder. */
const anchor = (pattern: string) => (/\/./.test(pattern) ? pattern : `/${pattern}`);

function readIgnoreFile(settings: Settings, file: string): Exclusions {
  const saved = settings.get(file) ?? "";
  return {
    file,
    has: matchAsGit(toPlainText(saved)),
    add: (paths) => spliceLines(saved, splitSavedLines(saved).length, 0, paths.map(escapeGlob).map(anchor)),
  };
}

const appendToList = (settings: Settings, file: string, path: Path, values: readonly string[]) =>
  values.reduce(
    (text, value) => {
      const edit = { kind: "append", path, value } as const;
      return isYaml(file) ? spliceYaml(text, [edit]) : spliceJson(text, edit);
    },
    settings.get(file) ?? "",
  );

function listSamples(text: string): { language: string; code: string[] }[] {
  const lines = toLines(text);
  const fences = findFences(lines).of;
  return [...groupBy(lines.entries(), ([index]) => fences[index]).entries()].flatMap(
    ([fence, [[, opening], ...rest]]) =>
      fence
        ? [
            {
              language: /[`~]{3} *(\w*)[^`~]*$/.exec(opening)?.[1] ?? "",
              code: rest.slice(0, -1).map(([, line]) => line),
            },
          ]
        : [],
  );
}

/** Each of these matches a language's extensions, and its names after a fence. */
const SCRIPTS = "[cm]?[jt]s|[jt]sx|javascript|typescript";
const JSON_FILES = "jsonc?";
const isOneOf = (languages: string, name: string) => new RegExp(`^(?:${languages})$`).test(name);
const hasExtension = (path: string, languages: string) => isOneOf(languages, posix.extname(path).slice(1));
const hasSample = (text: string, languages: string) =>
  listSamples(text).some(({ language }) => isOneOf(languages, language));

function findPrettier(settings: Settings): Formatter | undefined {
  const isUsed =
    findFile(settings, /^(?:\.prettierrc(?:\.\w+)?|prettier\.config\.\w+|\.prettierignore)$/) !== undefined ||
    valueAt(readValue(settings, "package.json"), ["prettier"]) !== undefined ||
    isInstalled(settings, "prettier");
  if (!isUsed) return undefined;
  const gitIgnore = readIgnoreFile(settings, ".gitignore");
  return {
    name: "Prettier",
    exclusions: readIgnoreFile(settings, ".prettierignore"),
    rewrites: (path) =>
      hasExtension(path, `${SCRIPTS}|${JSON_FILES}|json5|mdx?|markdown|ya?ml|s?css|less|html?|vue|graphql|gql`) &&
      !gitIgnore.has(path),
  };
}

const DPRINT_PLUGINS = {
  typescript: SCRIPTS,
  json: JSON_FILES,
  biome: `${SCRIPTS}|${JSON_FILES}`,
  prettier: `${SCRIPTS}|${JSON_FILES}|ya?ml|s?css|html`,
  yaml: "ya?ml",
  toml: "toml",
  ruff: "py|python",
  malva: "s?css|less",
  markup: "html|vue|svelte",
};

function findDprint(settings: Settings): Formatter | undefined {
  const file = findFile(settings, /^\.?dprint\.jsonc?$/);
  const config = readValue(settings, file);
  if (!file || !isRecord(config)) return undefined;
  const plugins = listStrings(config, ["plugins"]).map((address) => address.split("/").slice(-2).join("/"));
  const hasPlugin = (name: string) => plugins.some((plugin) => plugin.includes(name));
  const languages = Object.entries(DPRINT_PLUGINS).flatMap(([name, known]) => (hasPlugin(name) ? [known] : []));
  if (languages.length === 0) return undefined;
  const isIncluded = config.includes ? matchAsGit(listStrings(config, ["includes"])) : () => true;
  return {
    name: "dprint",
    exclusions: {
      file,
      has: matchAsGit(listStrings(config, ["excludes"]).map((pattern) => pattern.replace(/^\.\//, "/"))),
      add: (paths) => appendToList(settings, file, ["excludes"], paths.map(escapeInBrackets).map(anchor)),
    },
    rewrites: (path, text) =>
      isIncluded(path) &&
      (path.endsWith(".md")
        ? hasPlugin("markdown") && hasSample(text, languages.join("|"))
        : hasExtension(path, languages.join("|"))),
  };
}

function findBiome(settings: Settings): Formatter | undefined {
  const file = findFile(settings, /^\.?biome\.jsonc?$/);
  const config = readValue(settings, file);
  if (!file || !isRecord(config) || valueAt(config, ["formatter", "enabled"]) === false) return undefined;
  const schema = typeof config.$schema === "string" ? config.$schema : "";
  const version = /\d+\.\d+/.exec(`${schema} ${findDependency(settings, "@biomejs/biome") ?? ""}`)?.[0] ?? "";
  const isFirstVersion = version.startsWith("1.") || valueAt(config, ["files", "ignore"]) !== undefined;
  const languages = `${SCRIPTS}|${JSON_FILES}|css|graphql|gql`;
  const getMarkdownOption = (name: string) => valueAt(config, ["markdown", "formatter", name]);
  const formatsMarkdown = getMarkdownOption("enabled") ?? !(isFirstVersion || /^2\.[0-5]$/.test(version));
  const formatsSamples = formatsMarkdown === true && getMarkdownOption("formatEmbeds") !== false;

  function isCovered(section: string, path: string): boolean {
    const included = listStrings(config, [section, isFirstVersion ? "include" : "includes"]);
    const ignored = listStrings(config, [section, "ignore"]).map((glob) => `**/${glob.replace(/^\.\//, "")}`);
    const start = included.every((glob) => glob.startsWith("!")) ? ["**"] : [];
    return matchAsGlobs([...start, ...included], path) && !matchAsGlobs(ignored, path);
  }
  function add(paths: readonly string[], into: string): string {
    // From 2.2 a folder is named bare, and Biome's own linter objects to the older form.
    const globs = paths
      .map(isFirstVersion ? escapeInBrackets : escapeGlob)
      .map((glob) => glob.replace(/\/$/, /^2\.[01]$/.test(version) ? "/**" : ""));
    if (isFirstVersion) return appendToList(settings, into, ["files", "ignore"], globs);
    // A configuration that is extended may have exclusions, which a later `**` would undo.
    const needsStart = listStrings(config, ["files", "includes"]).length === 0;
    const section = needsStart && valueAt(config, ["extends"]) ? "formatter" : "files";
    const start = listStrings(config, [section, "includes"]).length === 0 ? ["**"] : [];
    return appendToList(settings, into, [section, "includes"], [...start, ...globs.map((glob) => `!${glob}`)]);
  }
  return {
    name: "Biome",
    exclusions: {
      file,
      has: (path) => !isCovered("files", path) || !isCovered("formatter", path),
      add: (paths) => add(paths, file),
    },
    rewrites: (path, text) =>
      path.endsWith(".md") ? formatsSamples && hasSample(text, languages) : hasExtension(path, languages),
  };
}

/** markdownlint-cli2 reads no ignore file. */
function readCli2Exclusions(settings: Settings, file: string): Exclusions {
  const ignores = listStrings(readValue(settings, file), ["ignores"]);
  const toGlob = (path: string) => escapeGlob(path).replace(/[()]/g, "\\$&").replace(/\/$/, "/**");
  return {
    file,
    has: (path) => matchAsGlobs(ignores, path),
    add: (paths) => appendToList(settings, file, ["ignores"], paths.map(toGlob)),
  };
}

/** Two of its fixes reach into code: one replaces tabs, and one strips `$` from commands that show no output. */
function findMarkdownlint(settings: Settings): Formatter | undefined {
  const rulesFile = findFile(settings, /^\.markdownlint(?:rc|\.jsonc?|\.ya?ml)$/);
  const cli2File = findFile(settings, /^\.markdownlint-cli2\./);
  const isCli2 = cli2File !== undefined || isInstalled(settings, "markdownlint-cli2");
  if (!isCli2 && !rulesFile && !isInstalled(settings, "markdownlint-cli", "markdownlint(?:-fix)?")) return undefined;
  const options = cli2File ? readValue(settings, cli2File) : {};
  // Options in a script, or that do not parse, can be neither read nor added to.
  if (!isRecord(options)) return undefined;
  const rules = rulesFile ? readValue(settings, rulesFile) : options.config;
  const isOn = (...names: string[]) => {
    const setting = [...names, "default"].map((name) => valueAt(rules, [name])).find((value) => value !== undefined);
    return setting !== false && valueAt(setting, ["code_blocks"]) !== false;
  };
  const isFixed = (code: readonly string[]) =>
    (isOn("MD010", "no-hard-tabs") && code.some((line) => line.includes("\t"))) ||
    (isOn("MD014", "commands-show-output") && code.length > 0 && code.every((line) => /^\s*(?:\$\s|$)/.test(line)));
  return {
    name: "markdownlint",
    exclusions: isCli2
      ? readCli2Exclusions(settings, cli2File ?? ".markdownlint-cli2.jsonc")
      : readIgnoreFile(settings, ".markdownlintignore"),
    rewrites: (path, text) => path.endsWith(".md") && listSamples(text).some(({ code }) => isFixed(code)),
  };
}

async function readSettings(tree: Tree) {
  const settings = new Map<string, string>();
  const unreadable = new Set<string>();
  for (const name of (await tree.list("")).filter((each) => SETTINGS.test(each))) {
    const text = await unlessRefused(async () => {
      const bytes = await tree.read(await resolvePath(tree, name), MANAGED_FILE_BYTES);
      return bytes && decode(bytes, name);
    });
    if (text === undefined) unreadable.add(name);
    else settings.set(name, text);
  }
  return { settings, unreadable };
}

/**
 * A file's entry: its skill's folder, or else the largest part of that which holds nothing of the user's. No folder
 * above a skill's is named, because the user may add to it.
 */
function createEntryFinder(tree: Tree, managed: ReadonlyMap<string, unknown>): (file: string) => Promise<string> {
  const isAllManaged = memo(async (path: string): Promise<boolean> => {
    if (managed.has(path)) return true;
    if ((await tree.entry(path))?.kind !== "folder") return false;
    for (const name of await tree.list(path)) if (!(await isAllManaged(`${path}/${name}`))) return false;
    return true;
  });
  return async (file) => {
    let isInSkill = false;
    for (const { index } of file.matchAll(/\//g)) {
      const folder = file.slice(0, index);
      isInSkill ||= managed.has(`${folder}/SKILL.md`);
      if (isInSkill && (await isAllManaged(folder))) return `${folder}/`;
    }
    return file;
  };
}

/** A formatter's changes to prose are layout. Those to scripts, data and code samples are edits, which nobody meant. */
export const formatters: Diagnosis = async ({ tree, found }) => {
  const managed = new Map<string, string>();
  for (const { address, ours, record, personal } of found?.units.values() ?? [])
    if (address.format === "file" && record && ours && !personal) managed.set(address.file, ours.text);
  if (managed.size === 0) return [];
  const { settings, unreadable } = await readSettings(tree);
  const findEntry = createEntryFinder(tree, managed);

  const problems: Problem[] = [];
  for (const formatter of [findPrettier, findDprint, findBiome, findMarkdownlint].flatMap(
    (find) => find(settings) ?? [],
  )) {
    const { name, exclusions } = formatter;
    const exposed = [...managed].filter(([path, text]) => !exclusions.has(path) && formatter.rewrites(path, text));
    const files = exposed.map(([path]) => path).toSorted();
    if (files.length === 0) continue;
    const entries = new Set<string>();
    for (const file of files) entries.add(await findEntry(file));
    if (!exclusions.has(`${BASES}/any.base`)) entries.add(`${BASES}/`);

    const message = `${name} covers ${pluralise(files.length, "managed file")}, such as ${files[0]}. What it changes in code counts as an edit.`;
    const hint = `Exclude ${[...entries].join(", ")}`;
    const finding = warning("formatter-overlap", message, { file: exclusions.file });
    const changes = async () => writes(await resolvePath(tree, exclusions.file), exclusions.add([...entries]))();
    const repair = { name: "exclude", label: `add them to ${exclusions.file}`, changes };
    const isEditable = !unreadable.has(exclusions.file);
    problems.push({ finding: isEditable ? finding : { ...finding, hint }, repairs: isEditable ? [repair] : [] });
  }
  return problems;
};
