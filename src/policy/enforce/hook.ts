import { placeText } from "../../terminal/findings.js";
import { compile, merge } from "../dna/compile.js";
import type { Ir } from "../dna/ir.js";
import { listing } from "../dna/prompts.js";
import { changedGuidance } from "../dna/sentences.js";
import { slugOf } from "../../io/documents/names.js";
import { shortened } from "../../io/documents/text.js";
import { isError } from "../../findings/finding.js";
import { attempt, Refusal } from "../../findings/refusal.js";
import { listed } from "../../findings/wording.js";
import type { WorkflowRun } from "../../io/generated/workflow-run.d.js";
import { inForce, readPolicy, valuesOf, type Policy, type SituationFlags } from "../policy.js";
import { actionOf } from "./action.js";
import { record } from "./audit.js";
import { decide, type Decision } from "./decide.js";
import { RUN } from "../local-state.js";
import { roleDecisions } from "./roles.js";
import { rulesOf } from "./rules.js";
import type { Client } from "../../clients/client.js";
import type { HookEvent, Verdict } from "../../clients/protocol.js";
import { recordOf } from "../workflow/machine.js";

const MOST_CHARACTERS = 8000;

/** What AGENTS.md cannot say, since it differs by person and by day. */
function briefing({ merged }: Policy, ir: Ir, run: WorkflowRun | undefined): string[] {
  const committed = compile(merge(merged.layers.filter(({ isPersonal }) => !isPersonal)), {
    contexts: [],
    role: ir.role,
  });
  const contexts = ir.contexts
    .filter(({ active }) => active)
    .map(({ name, description }) => (description ? `${name} (${description})` : name));
  return [
    ...(contexts.length > 0 ? [`These contexts of the project's intent are on: ${listed(contexts)}.`] : []),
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

function verdictOf(decisions: readonly Decision[]): Verdict {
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
): Promise<Verdict> {
  const [policy, stored] = [await readPolicy(root), await attempt(() => RUN.read(root))];
  const run = !(stored instanceof Refusal) && stored?.status === "running" ? stored : undefined;
  const complaints = [...policy.findings, ...(stored instanceof Refusal ? stored.findings : [])]
    .filter(isError)
    .slice(0, 3)
    .map(
      (finding) =>
        `Part of the Intent DNA cannot be used, and blocks nothing. ${placeText(finding)}: ${finding.message}`,
    );

  const names = [...policy.merged.roles.keys()];
  const own = names.find((name) => event.agent !== undefined && slugOf(name) === slugOf(event.agent)) ?? flags.role;
  const values = new Map([...Object.entries(run?.variables ?? {}), ...valuesOf(flags.var)]);
  const steps =
    run &&
    policy.merged.workflows.get(run.workflow)?.value.steps.filter(({ id }) => recordOf(run, id).state === "running");
  const running = [...new Set(steps?.map(({ role }) => role))].filter((role) => names.includes(role));
  const isCall = event.name === "PreToolUse";
  const ir = inForce(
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

  const action = actionOf(event, root);
  const roles = ir.roles.filter(({ name }) => (own === undefined ? running.includes(name) : name === ir.role));
  const refusals = roleDecisions(roles, action, client, own === undefined);
  const decisions =
    refusals.length > 0 ? refusals : await decide(rulesOf(ir, policy.bindings), policy.bindings, root, action);
  const entries = decisions.map(({ detail: _detail, ...decision }) => ({
    client: client.id,
    role: ir.role,
    tool: event.tool,
    ...decision,
  }));
  // A log that cannot be written must not let the action through.
  await attempt(() => record(root, entries));

  const { block, ask, context } = verdictOf(decisions);
  const aside =
    block && refusals.length > 0 && own === undefined
      ? "\nThat is the role of the running step: see `anamnesis dna run status`."
      : "";
  return { block: block && block + aside, ask, context: [...complaints, context].filter(Boolean).join("\n") };
}
