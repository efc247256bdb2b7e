import { posix } from "node:path";
import type { Code } from "../../findings/codes.js";
import { attempt, collectFindings, error, Refusal, warning, type Finding } from "../../findings/finding.js";
import { abridge, joinWords } from "../../findings/wording.js";
import { suggestAmong } from "../../io/documents/names.js";
import { readDocumentAt, type ValidDocument } from "../../io/documents/pipeline.js";
import { problemAt, type DocumentProblem } from "../../io/documents/schema-errors.js";
import { sha256, toPlainText } from "../../io/documents/text.js";
import { findRepeats } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate as validateConfig, type AifConfig } from "../../io/generated/aif-config.js";
import { validate as validateLock, type ManifestLock } from "../../io/generated/manifest-lock.js";
import { validate as validateMap, type SourceMap } from "../../io/generated/source-map.js";
import { collisionKey, MANAGED_FILE_BYTES, readThrough } from "../../io/tree/tree.js";
import type { Subject } from "../validation/kind.js";
import { defineFormat } from "./common.js";

/** The catalogue of Intentloom 1.0. */
const PROFILES = ["generic", "typescript", "angular", "rust", "tauri", "angular-tauri"];
const WORKFLOWS = [
  "architecture-change",
  "bug-fix",
  "change-request",
  "feature-delivery",
  "idea-to-feature",
  "iteration-handoff",
  "project-adoption",
];

function checkCatalogue({ profile, workflows = [] }: AifConfig): DocumentProblem[] {
  const problems: DocumentProblem[] = [];
  if (!PROFILES.includes(profile)) {
    const message = "Intentloom has no such profile.";
    problems.push({ code: "profile-unsupported", message, hint: suggestAmong(profile, PROFILES), path: ["profile"] });
  }
  for (const [index, name] of workflows.entries()) {
    if (WORKFLOWS.includes(name)) continue;
    const message = `\`workflows[${index}]\` is none of Intentloom's.`;
    problems.push({ code: "workflow-unsupported", message, hint: suggestAmong(name, WORKFLOWS), path: ["workflows"] });
  }
  return problems;
}

export const AIF_CONFIG = { ...defineFormat<AifConfig>(validateConfig, checkCatalogue), parse: parseYaml };

export const MANIFEST_LOCK_NAME = "manifest.lock.json";
export const SOURCE_MAP_NAME = "source-map.json";

const REGENERATE = "Have Intentloom write it again.";
const IDENTITY = ["frameworkVersion", "adapterOutputVersion", "adapterId", "canonicalSourceId"] as const;
/** What Windows cannot have in a path. */
const UNPORTABLE = /[\p{Cc}<>:"|?*]|[. /](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:[./]|$)/iu;

type FileRecords = readonly { readonly path: string; readonly checksum: string; readonly ownership?: string }[];

const checkRepeatedIds = (code: Code, field: string, items: readonly { readonly id: string }[]) =>
  findRepeats(items.map(({ id }) => id)).map((index) =>
    problemAt([field], code, `\`${field}[${index}]\` has the \`id\` of an earlier entry.`, "Keep one of the two."),
  );

function* checkDestinations(field: string, records: FileRecords): Iterable<DocumentProblem> {
  for (const index of findRepeats(records.map(({ path }) => collisionKey(path)))) {
    const message = `\`${field}[${index}]\` names the file of an earlier entry, if case and accents are folded.`;
    yield problemAt([], "metadata-duplicate-destination", message, "Keep one of the two.");
  }
  for (const [index, { path }] of records.entries()) {
    if (!UNPORTABLE.test(path) && path === path.normalize("NFC")) continue;
    const message = `\`${field}[${index}].path\` is not a path that every system can store.`;
    yield problemAt([field, index, "path"], "invalid-stored-path", message, "Rename the file.");
  }
}

export const MANIFEST_LOCK = defineFormat<ManifestLock>(validateLock, ({ adapters, sourceHashes, generated }) => [
  ...checkRepeatedIds("manifest-duplicate-adapter", "adapters", adapters),
  ...checkRepeatedIds("manifest-duplicate-source", "sourceHashes", sourceHashes),
  ...checkDestinations("generated", generated),
]);

export const SOURCE_MAP = defineFormat<SourceMap>(validateMap, ({ files }) => [...checkDestinations("files", files)]);

/** A checkout may have changed the line endings, which is no edit. */
const hasChecksum = (bytes: Buffer, checksum: string) =>
  [bytes, toPlainText(bytes.toString())].some((content) => sha256(content) === `sha256:${checksum}`);

/** Where each of the two documents lists the generated files, and its codes for a missing and a changed one. */
const FILE_LISTS = {
  generated: { missing: "manifest-destination-missing", changed: "manifest-generated-checksum-mismatch" },
  files: { missing: "source-map-destination-missing", changed: "generated-checksum-mismatch" },
} as const;

async function checkGeneratedFiles(
  { locate }: ValidDocument<unknown>,
  { tree, path }: Subject,
  field: keyof typeof FILE_LISTS,
  records: FileRecords,
): Promise<Finding[]> {
  const { missing, changed } = FILE_LISTS[field];
  const findings: Finding[] = [];
  for (const [index, record] of records.entries()) {
    if (record.ownership === "project-owned") continue;
    const file = posix.join(path, "../..", record.path);
    const origin = () => locate([field, index, "path"]);
    const judge = async () => {
      const bytes = await readThrough(tree, file, MANAGED_FILE_BYTES, { origin });
      if (!bytes) return [error(missing, `The generated file ${file} is missing.`, { ...origin(), hint: REGENERATE })];
      if (hasChecksum(bytes, record.checksum)) return [];
      const hint = "Restore it from git, or have Intentloom write it again.";
      return [error(changed, `${file} no longer has this checksum.`, { ...locate([field, index, "checksum"]), hint })];
    };
    findings.push(...(await collectFindings(judge)));
  }
  return findings;
}

const warnUnpaired = (code: Code, { locate }: ValidDocument<unknown>, name: string) =>
  warning(code, `There is no ${name} beside this file to compare it with.`, { ...locate([]), hint: REGENERATE });

/** Judges Intentloom's lock file against the files. */
export async function checkManifestLock(lock: ValidDocument<ManifestLock>, subject: Subject): Promise<Finding[]> {
  if (!subject.isInPlace) return [];
  const map = await subject.tree.entry(posix.join(subject.path, "..", SOURCE_MAP_NAME));
  const findings = await checkGeneratedFiles(lock, subject, "generated", lock.value.generated);
  return map ? findings : [warnUnpaired("source-map-missing", lock, SOURCE_MAP_NAME), ...findings];
}

function listDisagreements(lock: ManifestLock, map: SourceMap): string[] {
  const locked = new Map(lock.generated.map(({ path, checksum }) => [path, checksum]));
  const owned = map.files.filter(({ path, ownership }) => ownership !== "project-owned" || locked.has(path));
  const mapped = new Map(owned.map(({ path, checksum }) => [path, checksum]));
  return [
    ...IDENTITY.filter((field) => lock[field] !== map[field]).map((field) => `\`${field}\``),
    ...[...new Set([...locked.keys(), ...mapped.keys()])].filter((path) => locked.get(path) !== mapped.get(path)),
  ];
}

/** Judges the source map against the files, and against the lock if that is valid. */
export async function checkSourceMap(map: ValidDocument<SourceMap>, subject: Subject): Promise<Finding[]> {
  if (!subject.isInPlace) return [];
  const lockPath = posix.join(subject.path, "..", MANIFEST_LOCK_NAME);
  const lock = await attempt(() => readDocumentAt(MANIFEST_LOCK, subject.tree, lockPath));
  const findings = await checkGeneratedFiles(map, subject, "files", map.value.files);
  if (!lock) return [warnUnpaired("manifest-lock-missing", map, MANIFEST_LOCK_NAME), ...findings];
  const differing = lock instanceof Refusal ? [] : listDisagreements(lock.value, map.value);
  if (differing.length === 0) return findings;
  const message = `This source map and ${MANIFEST_LOCK_NAME} disagree on ${joinWords(abridge(differing, 5))}.`;
  return [error("metadata-relationship-inconsistent", message, { ...map.locate([]), hint: REGENERATE }), ...findings];
}
