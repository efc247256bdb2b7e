import { withFiles } from "./schemas.js";

export const layer = (id, fields = {}) => ({
  version: "0.1.0",
  id,
  name: id,
  type: "project",
  cascade: { inherits: ["species:default"] },
  genes: {},
  contexts: {},
  ...fields,
});

export const gene = (...codons) => ({ description: "Take care", codons });
export const threshold = (condition) => ({ type: "threshold", condition });
export const attract = (target) => ({ type: "attract", target });
export const never = (...facts) => ({ genes: { safety: gene(...facts.map((fact) => threshold(`${fact} == false`))) } });

export const LAYER = ".anamnesis/dna/team.yaml";
export const BINDINGS = ".anamnesis/bindings.yaml";

/** A project with one layer. */
export const governed = (fields, files = {}, options = {}) =>
  withFiles({ [LAYER]: layer("team", fields), ...files }, options);

/** What the hook answers before a tool runs: `allow`, `deny` or `ask`, with what the agent is told. */
export function before(project, tool_name, tool_input, fields = {}) {
  const payload = { hook_event_name: "PreToolUse", cwd: project.root, tool_name, tool_input, ...fields };
  const { status, stdout } = project.run("hook", { input: JSON.stringify(payload) });
  const {
    permissionDecision = "allow",
    permissionDecisionReason,
    additionalContext,
  } = JSON.parse(stdout || "{}").hookSpecificOutput ?? {};
  return { status, decision: permissionDecision, told: permissionDecisionReason ?? additionalContext ?? "" };
}

export const shell = (project, command, fields) => before(project, "Bash", { command }, fields);
