import { refuse } from "../../findings/refusal.js";
import { readDocument } from "../../io/documents/pipeline.js";
import { fromLines } from "../../io/documents/text.js";
import { withEdits, type ValueEdit } from "../../io/documents/value-edits.js";
import { formatPath, sameValue } from "../../io/documents/values.js";
import { blockYaml, inlineYaml } from "../../io/documents/yaml-scalars.js";
import { spliceYaml } from "../../io/documents/yaml-splice.js";
import { readYamlValue } from "../../io/documents/yaml.js";
import type { AgentfileDocument } from "../../io/generated/agentfile.js";
import { AGENTFILE, type Agentfile } from "./format.js";

/** Edits the Agentfile and keeps every other byte. Give several edits at once only if each sets a value that exists. */
export function editAgentfile(agentfile: Agentfile, ...edits: readonly ValueEdit[]): Agentfile {
  const [first] = edits;
  if (!first) return agentfile;
  const text = spliceYaml(agentfile.text, edits);
  if (!sameValue(readYamlValue(text), withEdits(agentfile.value, edits))) {
    const message = `\`${formatPath(first.path)}\` cannot be changed without changing something else too.`;
    const hint = "Write out any YAML anchor or alias that it uses, or make the change by hand.";
    refuse("agentfile-edit-failed", message, { ...agentfile.locate(first.path), hint });
  }
  return readDocument(AGENTFILE, agentfile.file, Buffer.from(text));
}

export function newAgentfile({ version, project, tools, ...lists }: AgentfileDocument): Agentfile {
  const sections = [
    [`version: ${version}`],
    blockYaml({ project }),
    [`tools: ${inlineYaml(tools)}`],
    ...Object.entries(lists).map(([key, value]) => blockYaml({ [key]: value })),
  ];
  const text = sections.map(fromLines).join("\n");
  return readDocument(AGENTFILE, "Agentfile", Buffer.from(text));
}
