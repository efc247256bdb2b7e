import { joinWords, pluralise } from "../../findings/wording.js";
import { oneLine } from "../../io/documents/text.js";
import type { Influence } from "../../policy/dna/activation.js";
import type { Ir, IrRole } from "../../policy/dna/ir.js";
import type { LayerPlace } from "../../policy/dna/layers.js";
import { scopeText } from "../../policy/dna/scopes.js";
import { geneSentences } from "../../policy/dna/sentences.js";
import { countRetries } from "../../policy/dna/step-order.js";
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
  const rules = (isEnforced: boolean) =>
    coverage.filter(({ enforced }) => enforced === isEnforced).map((rule) => entry(rule.text, rule.how, from(rule)));
  const genes = ir.genes.flatMap((gene) => {
    const text = gene.level === 0 ? `${gene.name} is switched off, but for its thresholds.` : geneSentences(ir, gene);
    const why = gene.influences.length > 0 ? `, since ${joinWords(gene.influences.map(influence))}` : "";
    return text === undefined
      ? []
      : [entry(text, `${gene.name} is at level ${rounded(gene.level)}${why}. ${from(gene)}`)];
  });
  return [
    ...section(
      "Layers, lowest first",
      ir.layers.map(({ id, type, priority, file }) => entry(`${id}  ${type}, priority ${priority}  ${file}`)),
    ),
    ...section("Enforced", rules(true)),
    ...section("Only guidance, since nothing checks it", rules(false)),
    ...section("Guidance", genes),
    ...section(
      "Roles, enforced for tools and plain shell commands, and by the files that have changed at the end of a step",
      ir.roles.map((role) =>
        entry(roleLine(role), `${role.name === ir.role ? "This is the role in force. " : ""}${from(role)}`),
      ),
    ),
    ...section(
      "Workflows",
      ir.workflows.map((workflow) =>
        entry(
          `${workflow.key}: ${joinWords(workflow.steps.map(({ id }) => id))}, in at most ${pluralise(countRetries(workflow) + 1, "round")}.`,
          from(workflow),
        ),
      ),
    ),
    ...section(
      "Contexts",
      ir.contexts.map(({ name, active, description }) =>
        entry(`${name} is ${active ? "on" : "off"}${description ? `: ${oneLine(description)}` : "."}`),
      ),
    ),
    ...section(
      "Clients",
      clients.length > 0
        ? clients.map(({ summary }) => entry(summary))
        : [entry("With no Agentfile, no client gets any of this. Run: anamnesis init")],
    ),
    "",
    "Hooks are guard rails, not a sandbox.",
  ].slice(1);
}
