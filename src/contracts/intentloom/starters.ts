import { fromLines } from "../../io/documents/text.js";
import { inlineYaml } from "../../io/documents/yaml-scalars.js";
import type { ChangeRequest } from "../../io/generated/change-request.js";
import type { ContextPack } from "../../io/generated/context-pack.js";
import type { FeatureBrief } from "../../io/generated/feature-brief.js";
import type { TechnicalDebt } from "../../io/generated/technical-debt.js";

/** A feature, and the path of its brief. */
export type Feature = readonly [id: string, brief: string];

export const starterBrief = (id: string, contextPack: string): FeatureBrief => ({
  schemaVersion: "1",
  id,
  title: "The feature, in a line",
  status: "draft",
  priority: "medium",
  risk: "medium",
  effort: "m",
  ownerMode: "unassigned",
  problem: "What goes wrong today, and for whom",
  goal: "What will be true afterwards",
  userValue: "What users gain",
  impact: "Who and what else it affects",
  scope: [],
  outOfScope: [],
  architectureBoundaries: [],
  reuseCandidates: [],
  edgeCases: [],
  acceptanceCriteria: ["Something that a user can see to be so"],
  verification: ["The command or the steps that show it"],
  liveVerification: false,
  stopCondition: "When to stop and ask",
  contextPack,
  allowedFiles: [],
  forbiddenFiles: [],
  technicalDebtDecision: "none",
});

export const starterPack = (taskId: string): ContextPack => ({
  schemaVersion: "1",
  taskId,
  contextMode: "minimal",
  fileBudget: 20,
  mustRead: [],
  readIfNeeded: [],
  relevantSourceAreas: [],
  excluded: [],
  forbiddenToChange: [],
  expansionReasons: [],
});

export const starterChange = (changeId: string, [relatedFeature, originalSpecification]: Feature): ChangeRequest => ({
  schemaVersion: "1",
  changeId,
  relatedFeature,
  originalSpecification,
  decision: "pending",
  requestedChange: "What should be different",
  reason: "Why",
  scopeImpact: "What comes into scope, or leaves it",
  architectureImpact: "Which boundaries move",
  dataMigrationImpact: "What becomes of stored data",
  testImpact: "Which tests change",
  acceptanceCriteriaChanges: [],
});

export const starterDebt = (id: string, [relatedFeature]: Feature): TechnicalDebt => ({
  schemaVersion: "1",
  id,
  relatedFeature,
  status: "accepted",
  severity: "medium",
  area: "The part of the system",
  description: "The shortcut that was taken",
  reasonAccepted: "Why it is worth it for now",
  risk: "What it could cost",
  workaround: "How to live with it",
  doNot: "What would make it worse",
  resolutionTrigger: "The event at which it has to go",
  relatedFiles: [],
});

/** Has every section that the catalogue's policy asks for. */
export const starterSkill = (name: string): string =>
  fromLines([
    "---",
    `name: ${inlineYaml(name)}`,
    "description: Say what this skill does and when to use it. An agent chooses it by this alone.",
    "---",
    ...Object.entries({
      Trigger: "Use it when the user asks for this. Do not trigger it for a task that only looks alike.",
      Inputs: "What has to be known or at hand first.",
      Steps: "1. The first thing to do, with its exact command.",
      Outputs: "What exists afterwards, and where.",
      "Stop conditions": "When to stop and ask.",
    }).flatMap(([heading, text]) => ["", `## ${heading}`, "", text]),
  ]);
