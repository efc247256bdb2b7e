import { readDocument } from "../documents/pipeline.js";
import { isList, isRecord, sameValue, spell, valueAt } from "../documents/values.js";
import { blockYaml, inlineYaml } from "../documents/yaml-scalars.js";
import { spliceYaml, type YamlEdit } from "../documents/yaml-splice.js";
import { yamlValue } from "../documents/yaml.js";
import { refuse } from "../findings/refusal.js";
import type { AgentfileDocument } from "../generated/agentfile.js";
import { AGENTFILE, type Agentfile } from "./format.js";

/** What the document should mean after `edits`, worked out without its text. */
function intended(document: AgentfileDocument, edits: readonly YamlEdit[]): unknown {
  // Through JSON, so that a list which two scopes share by an alias becomes two lists.
  const copy: unknown = JSON.parse(JSON.stringify(document));
  for (const edit of edits) {
    const key = edit.path.at(-1) ?? "";
    let parent = copy;
    for (const step of edit.path.slice(0, -1))
      parent = isRecord(parent) ? (parent[step] ??= {}) : valueAt(parent, [step]);
    if (edit.kind === "remove" && isList(parent)) parent.splice(Number(key), 1);
    if (edit.kind === "set" && isRecord(parent)) parent[key] = edit.value;
    if (edit.kind === "append" && isRecord(parent)) parent[key] = [parent[key] ?? [], [edit.value]].flat();
  }
  return copy;
}

/** Edits the Agentfile and keeps every other byte. Give several edits at once only if each sets a value that exists. */
export function editAgentfile(agentfile: Agentfile, ...edits: readonly YamlEdit[]): Agentfile {
  const [first] = edits;
  if (!first) return agentfile;
  const text = spliceYaml(agentfile.text, edits);
  if (!sameValue(yamlValue(text), intended(agentfile.value, edits))) {
    refuse("agentfile-edit-failed", `\`${spell(first.path)}\` cannot be changed without changing something else too.`, {
      ...agentfile.locate(first.path),
      hint: "Write out any YAML anchor or alias that it uses, or make the change by hand.",
    });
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
  return readDocument(
    AGENTFILE,
    "Agentfile",
    Buffer.from(`${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`),
  );
}
