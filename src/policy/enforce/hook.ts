import type { Client } from "../../clients/client.js";
import type { HookEvent, HookVerdict } from "../../clients/protocol.js";
import { formatPlace, isError } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { joinWords } from "../../findings/wording.js";
import { slugify } from "../../io/documents/names.js";
import { shortened } from "../../io/documents/text.js";
import type { WorkflowRun } from "../../io/generated/workflow-run.js";
import { compileIr, mergeLayers } from "../dna/compile.js";
import type { Ir } from "../dna/ir.js";
import { listing } from "../dna/prompts.js";
import { changedGuidance } from "../dna/sentences.js";
import { RUN } from "../local-state.js";
import { compileInForce, parseVariables, readPolicy, type Policy, type SituationFlags } from "../policy.js";
import { getStepRecord } from "../workflow/machine.js";
import { toAgentAction } from "./action.js";
import { recordDecisions } from "./audit.js";
import { applyRules, type Decision } from "./decide.js";
import { roleDecisions } from "./roles.js";
import { listPolicyRules } from "./rules.js";

const MOST_CHARACTERS = 8000;

/** What AGENTS.md cannot say, since it differs by person and by day. */
function briefing({ merged }: Policy, ir: Ir, run: WorkflowRun | undefined): string[] {
  const committed = compileIr(mergeLayers(merged.layers.filter(({ isPersonal }) => !isPersonal)), {
    contexts: [],
    role: ir.role,
  });
  const contexts = ir.contexts
    .filter(({ active }) => active)
    .map(({ name, description }) => (description ? `${name} (${description})` : name));
  return [
    ...(contexts.length > 0 ? [`These contexts of the project's intent are on: ${joinWords(contexts)}.`] : []),
    ...listing("For now, this goes before the Intent section of the instructions:", changedGuidance(committed, ir)),
    ...(run ? [`The workflow ${run.workflow} is under way. \`anamnesis dna run next\` gives its current steps.`] : []),
  ];
}

const LEADS = {
  block: "Blocked by the project's policy.",
  escalate: "The project's policy wants the user to decide.",
  warn: "The project's policy applies here.",
  unmeasured: "This rule could not be checked, so it blocked nothing.",
};

function verdictOf(decisions: readonly Decision[]): HookVerdict {
  const told = (...kinds: (keyof typeof LEADS)[]) =>
    shortened(
      kinds
        .flatMap((kind) =>
          decisions
            .filter(({ decision }) => decision === kind)
            .map(({ rule, file, line, detail }) =>
              [`${LEADS[kind]} ${rule} (${file}:${line})`, detail].filter(Boolean).join(" "),
            ),
        )
        .join("\n"),
      MOST_CHARACTERS,
    ) || undefined;
  return { block: told("block"), ask: told("escalate"), context: told("warn", "unmeasured") };
}

/** Tells a session what is in force, and holds each tool call to it. */
export async function answerPolicy(
  root: string,
  event: HookEvent,
  client: Client,
  flags: SituationFlags,
): Promise<HookVerdict> {
  const policy = await readPolicy(root);
  const stored = await attempt(() => RUN.read(root));
  const run = !(stored instanceof Refusal) && stored?.status === "running" ? stored : undefined;
  const complaints = [...policy.findings, ...(stored instanceof Refusal ? stored.findings : [])]
    .filter(isError)
    .slice(0, 3)
    .map(
      (finding) =>
        `Part of the Intent DNA cannot be used, and blocks nothing. ${formatPlace(finding)}: ${finding.message}`,
    );

  const names = [...policy.merged.roles.keys()];
  const own = names.find((name) => event.agent !== undefined && slugify(name) === slugify(event.agent)) ?? flags.role;
  const values = new Map([...Object.entries(run?.variables ?? {}), ...parseVariables(flags.var)]);
  const steps =
    run &&
    policy.merged.workflows
      .get(run.workflow)
      ?.value.steps.filter(({ id }) => getStepRecord(run, id).state === "running");
  const running = [...new Set(steps?.map(({ role }) => role))].filter((role) => names.includes(role));
  const isCall = event.name === "PreToolUse";
  const ir = compileInForce(
    policy,
    { ...flags, role: own ?? (isCall && running.length === 1 ? running[0] : undefined) },
    values,
  );
  if (!isCall)
    return {
      context: shortened(
        [...complaints, ...briefing(policy, ir, event.agent ? undefined : run)].join("\n\n"),
        MOST_CHARACTERS,
      ),
    };

  const action = toAgentAction(event, root);
  const roles = ir.roles.filter(({ name }) => (own === undefined ? running.includes(name) : name === ir.role));
  const refusals = roleDecisions(roles, action, client, own === undefined);
  const decisions =
    refusals.length > 0
      ? refusals
      : await applyRules(listPolicyRules(ir, policy.bindings), policy.bindings, root, action);
  const entries = decisions.map(({ detail: _detail, ...decision }) => ({
    client: client.id,
    role: ir.role,
    tool: event.tool,
    ...decision,
  }));
  // A log that cannot be written must not let the action through.
  await attempt(() => recordDecisions(root, entries));

  const { block, ask, context } = verdictOf(decisions);
  const aside =
    block && refusals.length > 0 && own === undefined
      ? "\nThat is the role of the running step: see `anamnesis dna run status`."
      : "";
  return { block: block && block + aside, ask, context: [...complaints, context].filter(Boolean).join("\n") };
}
