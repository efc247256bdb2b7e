import { joinWords, pluralise } from "../../findings/wording.js";
import { oneLine } from "../../io/documents/text.js";
import type { Influence } from "../../policy/dna/activation.js";
import type { Ir, IrRole } from "../../policy/dna/ir.js";
import type { LayerPlace } from "../../policy/dna/layers.js";
import { scopeText } from "../../policy/dna/scopes.js";
import { geneSentences } from "../../policy/dna/sentences.js";
import { countRounds } from "../../policy/dna/step-order.js";
import type { ClientCoverage, Coverage } from "../../policy/enforce/coverage.js";
import { paint, toPrintable } from "../../terminal/printable.js";

const rounded = (value: number) => String(Number(value.toFixed(2)));
const from = ({ layer, file, line }: LayerPlace) => `From ${layer}, ${file}:${line}.`;

/** One statement, and below it the reasons. */
const entry = (text: string, ...reasons: string[]) => [
  `  ${toPrintable(text)}`,
  ...reasons.map((reason) => `    ${paint("dim", reason)}`),
];

const section = (title: string, entries: readonly string[][]) =>
  entries.length > 0 ? ["", paint("bold", title), ...entries.flat()] : [];

const influence = ({ by, name, action, factor }: Influence) =>
  `the ${by} ${name} ${factor === undefined ? `${action}s it` : `multiplies it by ${rounded(factor)}`}`;

function roleLine({ name, tool_permissions: { allow, deny = [] } = {}, scope: { read, write } = {} }: IrRole): string {
  const limits = [
    allow
      ? `uses ${joinWords(allow.filter((tool) => !deny.includes(tool))) || "no tool"}`
      : deny.length > 0 && `uses all but ${joinWords(deny)}`,
    read && `reads ${scopeText(read)}`,
    write && `writes ${scopeText(write)}`,
  ];
  return `${name} ${limits.filter(Boolean).join("; ") || "has no limits"}.`;
}

/** What is in force, and why. */
export function explanation(ir: Ir, coverage: readonly Coverage[], clients: readonly ClientCoverage[]): string[] {
  const listRules = (isEnforced: boolean) =>
    coverage.filter(({ enforced }) => enforced === isEnforced).map((rule) => entry(rule.text, rule.how, from(rule)));
  const genes = ir.genes.flatMap((gene) => {
    const text = gene.level === 0 ? `${gene.name} is switched off, but for its thresholds.` : geneSentences(ir, gene);
    const why = gene.influences.length > 0 ? `, since ${joinWords(gene.influences.map(influence))}` : "";
    if (text === undefined) return [];
    return [entry(text, `${gene.name} is at level ${rounded(gene.level)}${why}. ${from(gene)}`)];
  });
  const layers = ir.layers.map(({ id, type, priority, file }) =>
    entry(`${id}  ${type}, priority ${priority}  ${file}`),
  );
  const roles = ir.roles.map((role) =>
    entry(roleLine(role), `${role.name === ir.role ? "This is the role in force. " : ""}${from(role)}`),
  );
  const workflows = ir.workflows.map((workflow) => {
    const steps = joinWords(workflow.steps.map(({ id }) => id));
    return entry(`${workflow.key}: ${steps}, in at most ${pluralise(countRounds(workflow), "round")}.`, from(workflow));
  });
  const contexts = ir.contexts.map(({ name, active, description }) =>
    entry(`${name} is ${active ? "on" : "off"}${description ? `: ${oneLine(description)}` : "."}`),
  );
  const summaries = clients.map(({ summary }) => entry(summary));
  const noClient = entry("With no Agentfile, no client gets any of this. Run: anamnesis init");
  return [
    ...section("Layers, lowest first", layers),
    ...section("Enforced", listRules(true)),
    ...section("Only guidance, since nothing checks it", listRules(false)),
    ...section("Guidance", genes),
    ...section(
      "Roles, enforced for tools and plain shell commands, and by the files that have changed at the end of a step",
      roles,
    ),
    ...section("Workflows", workflows),
    ...section("Contexts", contexts),
    ...section("Clients", summaries.length > 0 ? summaries : [noClient]),
    "",
    "Hooks are guard rails, not a sandbox.",
  ].slice(1);
}
