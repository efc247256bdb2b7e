import { scopesOf } from "../sources/agentfile/scopes.js";
import { readBindings } from "./dna/bindings.js";
import { compile, merge } from "./dna/compile.js";
import { committedLayers } from "./dna/layers.js";
import { info, isError, warning } from "../findings/finding.js";
import { findingsOf } from "../findings/refusal.js";
import { command, listed } from "../findings/wording.js";
import { clientCoverage, coverageOf } from "./enforce/coverage.js";
import type { Diagnosis } from "../commands/doctor/examination.js";
import { withoutRepair } from "../commands/doctor/problem.js";

/** What the committed layers enforce, on which client, and what they can only advise. */
export const dnaCoverage: Diagnosis = async ({ tree, project, plan }) => {
  const findings = await findingsOf(async () => {
    const { layers, findings: own } = await committedLayers(tree);
    const merged = merge(layers);
    // A plan has said these already.
    const problems = plan ? [] : [...own, ...merged.findings];
    if (layers.length === 0 || problems.some(isError)) return problems;

    const ir = compile(merged, { contexts: [...merged.contexts.keys()] });
    const rules = coverageOf(ir, await readBindings(tree));
    const clients = await clientCoverage(
      tree,
      project ? scopesOf(project.agentfile.value).flatMap(({ tools }) => tools) : [],
    );
    const enforced = [
      ...new Set(rules.filter((rule) => rule.enforced).map(({ text }) => text)),
      ...(ir.roles.length > 0 ? [`The tools and scopes of ${listed(ir.roles.map(({ name }) => name))}.`] : []),
    ];
    const install = project
      ? command("update", "--apply", "--allow-exec-adapters")
      : command("init", "--allow-exec-adapters");
    return [
      ...problems,
      ...clients.map(({ installed, summary }) =>
        installed
          ? info("dna-enforced", summary, { hint: enforced.join("\n") || undefined })
          : warning("dna-hook-missing", summary, { hint: install }),
      ),
      ...(project
        ? []
        : [warning("dna-hook-missing", "With no Agentfile, no client gets this Intent DNA.", { hint: install })]),
      ...rules
        .filter((rule) => !rule.enforced)
        .map(({ text, how, file, line }) => info("dna-guidance", `Only guidance: ${text}`, { file, line, hint: how })),
    ];
  });
  return findings.map(withoutRepair);
};
