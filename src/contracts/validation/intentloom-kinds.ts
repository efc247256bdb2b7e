import { basename, posix } from "node:path";
import { CLIENT_FOLDERS } from "../../clients/places.js";
import { error, type Finding } from "../../findings/finding.js";
import { locateGit } from "../../io/git/location.js";
import { DOCUMENT_BYTES } from "../../io/tree/tree.js";
import { ARCHIVES } from "../../sources/library/libraries.js";
import { AIF_CONFIG, checkManifestLock, checkSourceMap, MANIFEST_LOCK, SOURCE_MAP } from "../intentloom/metadata.js";
import {
  BRIEF_LIFECYCLE,
  CHANGE_LIFECYCLE,
  CHANGE_REQUEST,
  checkContextPackExists,
  checkLifecycle,
  checkRelatedFeature,
  checkRelatedFiles,
  CONTEXT_PACK,
  DEBT_LIFECYCLE,
  FEATURE_BRIEF,
  TECHNICAL_DEBT,
} from "../intentloom/planning.js";
import { readSkill } from "../intentloom/skills.js";
import { findEnclosingFragment, listShippedSkills, readShippedSkill } from "./fragments.js";
import { defineKind, type Kind, type Subject } from "./kind.js";

/** Where copies of one skill are expected: each client's folder, and a fragment's earlier versions. */
const isCopy = (path: string) => path.split("/").some((name) => name === ARCHIVES || CLIENT_FOLDERS.includes(name));

/** A repository's own folder can have any name, so a skill at its top may too. */
function listSkillFolders({ path, root }: Subject): string[] {
  if (path.includes("/")) return [posix.basename(posix.dirname(path))];
  return locateGit(root)?.top === root ? [] : [basename(root)];
}

async function checkSkill(subject: Subject): Promise<Finding[]> {
  const { tree, path, bytes, rules, skills } = subject;
  const file = tree.name(path);
  const fragment = await findEnclosingFragment(tree, path);
  const shipped = fragment && listShippedSkills(fragment).find((skill) => skill.path === path);
  const { name, findings } = shipped
    ? await readShippedSkill(fragment, shipped, rules)
    : readSkill(file, bytes, { ...rules, folders: listSkillFolders(subject) });
  if (rules.skillPolicy !== "catalog" || isCopy(path)) return findings;
  const earlier = skills.get(name);
  if (earlier === undefined) skills.set(name, file);
  const place = { file, line: 1, column: 1, pointer: "/name", hint: "Rename one of the two, with its folder." };
  return earlier ? [...findings, error("duplicate-skill-name", `${earlier} has the same name.`, place)] : findings;
}

const matchPlanningFile = (type: string, suffix: string) => new RegExp(`(?:${type}|\\.${suffix})\\.json$`);

const KINDS: Record<string, Omit<Kind, "schemaId">> = {
  "aif-config": {
    ...defineKind(AIF_CONFIG),
    shared: { paths: /(?:^|\/)\.aif\/config\.yaml$/, mark: /\b(?:schemaVersion|profile|adapters)\b/ },
  },
  "manifest-lock": {
    ...defineKind(MANIFEST_LOCK, checkManifestLock),
    paths: /(?:^|\/)\.aif\/manifest\.lock\.json$/,
  },
  "source-map": {
    ...defineKind(SOURCE_MAP, checkSourceMap),
    paths: /(?:^|\/)\.aif\/source-map\.json$/,
  },
  "context-pack": {
    ...defineKind(CONTEXT_PACK),
    paths: matchPlanningFile("context-pack", "context"),
    shared: { paths: /(?:^|\/)plans\/[^/]+-context\.json$/, mark: /"(?:taskId|mustRead)"/ },
  },
  "change-request": {
    ...defineKind(CHANGE_REQUEST, async (change, subject) => [
      ...(subject.isInPlace ? checkRelatedFeature(change, await subject.featureIds()) : []),
      ...(await checkLifecycle(CHANGE_LIFECYCLE, change, subject)),
    ]),
    paths: matchPlanningFile("change-request", "change"),
  },
  "technical-debt": {
    ...defineKind(TECHNICAL_DEBT, async (debt, subject) => [
      ...(subject.isInPlace ? checkRelatedFeature(debt, await subject.featureIds()) : []),
      ...(subject.isInPlace ? await checkRelatedFiles(debt, subject) : []),
      ...(await checkLifecycle(DEBT_LIFECYCLE, debt, subject)),
    ]),
    paths: matchPlanningFile("technical-debt", "debt"),
  },
  "feature-brief": {
    ...defineKind(FEATURE_BRIEF, async (brief, subject) => [
      ...(subject.isInPlace ? await checkContextPackExists(brief, subject) : []),
      ...(await checkLifecycle(BRIEF_LIFECYCLE, brief, subject)),
    ]),
    paths: matchPlanningFile("feature-brief", "feature"),
    shared: { paths: /(?:^|\/)plans\/[^/]+\.json$/, mark: /"(?:contextPack|technicalDebtDecision)"/ },
  },
  "agent-skill": {
    limit: DOCUMENT_BYTES,
    paths: /(?:^|\/)SKILL\.md$/,
    alone(file, bytes, rules) {
      const folder = file.split(/[\\/]/).at(-2);
      return readSkill(file, bytes, { ...rules, folders: folder === undefined ? [] : [folder] }).findings;
    },
    inProject: checkSkill,
  },
};

export const INTENTLOOM_KINDS = Object.entries(KINDS).map(([type, kind]): [string, Kind] => [
  type,
  { ...kind, schemaId: `urn:aif:schema:${type}:1` },
]);
