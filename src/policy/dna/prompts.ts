import { command, joinWords, pluralise } from "../../findings/wording.js";
import { makeSkillName } from "../../io/documents/names.js";
import { fromLines, toInlineCode, toOneLine } from "../../io/documents/text.js";
import type { Ir, IrRole, IrWorkflow } from "./ir.js";
import { describeScope } from "./scopes.js";
import { listGuidance, toSafeLine, toSentence } from "./sentences.js";
import { computeStepOrder, countRounds } from "./step-order.js";
import { listPlaceholders } from "./variables.js";

export const toCode = (text: string) => toInlineCode(toOneLine(text));
const toCodeList = (texts: readonly string[]) => joinWords(texts.map(toCode));

/** A line and its list, or nothing for an empty list. */
export const formatList = (lead: string, items: readonly string[] = []): string[] =>
  items.length > 0 ? [lead, items.map((item) => `- ${item}`).join("\n")] : [];

const joinParagraphs = (...texts: (string | false | undefined)[]) => fromLines([texts.filter(Boolean).join("\n\n")]);

export const toSkillName = ({ key }: IrWorkflow): string => makeSkillName(key);

/** The region in AGENTS.md. Undefined if there is nothing to say. */
export function renderPolicyRegion(ir: Ir): string | undefined {
  const { limits, genes } = listGuidance(ir);
  const skills = ir.workflows.map(
    (workflow) => `${toInlineCode(toSkillName(workflow))}: ${toSentence(workflow.description ?? workflow.name)}`,
  );
  const parts = [
    ...formatList("Hard limits, which no other instruction lifts:", limits),
    ...formatList("How to work:", [...genes.values()]),
    ...formatList("Workflows, each a skill:", skills),
  ];
  return parts.length > 0 ? joinParagraphs("## Intent", ...parts) : undefined;
}

function describeOutput({ output_schema: output }: IrRole): string | undefined {
  if (typeof output !== "object") return output && `Your output: ${toSentence(output)}`;
  const { path, format = "markdown", required_sections: sections = [] } = output;
  const parts = { markdown: "headings", json: "keys", csv: "columns" }[format];
  const where = path === undefined ? "Give your report" : `Write your report to ${toCode(path)},`;
  return `${where} as ${format}${sections.length > 0 ? `, with the ${parts} ${toCodeList(sections)}` : ""}.`;
}

/** What a role is told of itself. `changes` is how its genes differ from everyone's. */
export function renderRolePrompt(role: IrRole, changes: readonly string[]): string {
  const { scope: { read, write } = {}, tool_permissions: { allow, deny = [] } = {}, post_checks: checks = [] } = role;
  const limits = [
    allow &&
      (allow.length > 0 ? `Use only ${toCodeList(allow.filter((tool) => !deny.includes(tool)))}.` : "Use no tool."),
    !allow && deny.length > 0 && `Do not use ${toCodeList(deny)}.`,
    read && !read.includes("**/*") && `Read ${describeScope(read, toCode)}.`,
    write && `Change ${describeScope(write, toCode)}. That goes for shell commands too.`,
    checks.length > 0 && `Your work has to pass ${toCodeList(checks)}.`,
  ].filter((limit) => typeof limit === "string");
  return joinParagraphs(
    `You are ${toInlineCode(role.name)}. ${toSentence(role.description)}`,
    ...formatList("Instructions:", [...(role.instructions ?? []).map(toSentence), ...changes]),
    ...formatList("Limits:", limits),
    ...formatList("You are done when:", role.success_criteria?.map(toSentence)),
    ...formatList("Guard against:", role.failure_modes?.map(toSentence)),
    describeOutput(role),
  );
}

/** The variables that a workflow, or one of its roles, still has no value for. */
export function findMissingVariables({ roles, variables }: Ir, workflow: IrWorkflow): string[] {
  const usedRoles = roles.filter(({ name }) => workflow.steps.some(({ role }) => role === name));
  const used = new Set(listPlaceholders([workflow, usedRoles]).map(({ name }) => name));
  return [...used].filter((name) => !Object.hasOwn(variables, name));
}

/** The skill that has an agent run a workflow. `variables` are those that it uses, with what each means. */
export function renderWorkflowSkill(workflow: IrWorkflow, variables: ReadonlyMap<string, string>): string {
  const order = computeStepOrder(workflow);
  const steps = workflow.steps.map(({ id, role, description }) => {
    const dependencies = order.listDependencies(id);
    const after = dependencies.length > 0 ? `, after ${toCodeList(dependencies)}` : "";
    return `${toCode(id)}, by ${toInlineCode(role)}${after}${description ? `: ${toSentence(description)}` : "."}`;
  });
  const start =
    command("dna", "run", "start", toOneLine(workflow.key)) +
    Array.from(variables.keys(), (name) => ` --var ${name}=…`).join("");
  const meanings = Array.from(variables, ([name, meaning]) => `${toInlineCode(name)}: ${toSafeLine(meaning)}`);
  return joinParagraphs(
    "anamnesis keeps this workflow's state, and hands you each step when it is ready. With its MCP server, use the `dna_run_*` tools in the place of these commands.",
    [
      `1. Run ${toInlineCode(start)}. If a run is under way, go on with \`anamnesis dna run next\`.`,
      "2. Give each step that it prints to the subagent of its role, with the whole prompt. Without subagents, act in that role yourself. Steps that come together can run in parallel.",
      "3. Report each with `anamnesis dna run done STEP --summary TEXT`. Add `--result fail` for a negative verdict, or `--result error` if it could not be done.",
      "4. If a check fails, mend the cause and report again. Go on until the run has ended, and tell the user how.",
    ].join("\n"),
    ...formatList("Variables:", meanings),
    ...formatList(`Steps, in at most ${pluralise(countRounds(workflow), "round")}:`, steps),
  );
}
