import { posix } from "node:path";
import { claudeCode } from "../../clients/claude-code.js";
import type { Client, Rule } from "../../clients/client.js";
import { schemaOutputs } from "../../contracts/deepschema/capability.js";
import type { Place } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { didYouMean } from "../../findings/wording.js";
import { readDocument } from "../../io/documents/pipeline.js";
import { sameValue, type Path } from "../../io/documents/values.js";
import type { Capability, ExecutableHook } from "../../io/generated/fragment.js";
import { DATA_DIR } from "../../io/tree/layout.js";
import { normalisePath } from "../../io/tree/paths.js";
import { DNA_LAYERS } from "../../policy/layout.js";
import { MANIFEST } from "../../sources/library/libraries.js";
import type { Fragment } from "../../sources/library/manifest.js";
import { readSource, readSourceFolder, type Source } from "../../sources/library/sources.js";
import { refusePastedCommands } from "../render/pasted-commands.js";
import { collectOutputs, type Piece } from "../render/pieces.js";
import type { ListedRequest } from "../render/requests.js";
import { fillText, fillYaml, type TemplateValues } from "../render/template.js";
import {
  hookOutputs,
  HOOKS,
  LAUNCHER_NAME,
  launcherText,
  scriptName,
  splitEvent,
  withShebang,
  type Hook,
} from "./hook.js";
import { parsePrompt, parseSkill, toSubagent } from "./prompts.js";
import { parseRule, ruleFallback } from "./rule.js";
import { refuseSecrets, serverOutputs, serverWith } from "./server.js";

/** What a capability comes to for some clients. Its sources are read once, whichever clients are asked for. */
export type Outputs = (clients: readonly Client[]) => Piece[];

export interface Setting {
  readonly fragment: Fragment;
  readonly use: ListedRequest;
  readonly values: TemplateValues;
  /** Locates a field of the capability. */
  readonly placeOf: (...path: Path) => Place;
}

function hookOf(capability: ExecutableHook, { fragment, values, placeOf }: Setting, source: Source): Outputs {
  const { event } = splitEvent(capability.event);
  const known = Object.keys(claudeCode.hooks.events);
  const hint = known.includes(event)
    ? undefined
    : (didYouMean(event, known) ?? (/^[A-Z][A-Za-z]+$/.test(event) ? undefined : "Use Claude Code's name for it."));
  if (hint)
    refuse("schema-constraint-failed", "No client has this event, so the hook would never run.", {
      ...placeOf("event"),
      hint,
    });
  const script = scriptName(capability.source);
  // A script that is listed for several tools of one event is registered once, or it could run twice for one call.
  const alike = (fragment.manifest.value.capabilities ?? [])
    .filter((other) => other.type === "executable_hook")
    .filter((other) => splitEvent(other.event).event === event && scriptName(other.source) === script)
    .filter((other) => sameValue([other.adapters_supported], [capability.adapters_supported]));
  const matchers = alike.map((other) => splitEvent(other.event).matcher);
  const hook: Hook = { fragment: fragment.id, script, event, matchers, timeout: alike[0]?.timeout };
  const folder = `${HOOKS}/${fragment.id}`;
  return (clients) => {
    const outputs = collectOutputs((client, written) => hookOutputs(client, hook, written))(clients);
    if (!outputs.some((output) => "key" in output)) return outputs;
    return [
      { file: `${folder}/${script}`, text: withShebang(script, source.text), executable: true },
      {
        file: `${folder}/${LAUNCHER_NAME}`,
        text: launcherText(fragment.id, values),
        executable: true,
        source: MANIFEST,
      },
      ...outputs,
    ];
  };
}

function ruleOutputs(rule: Rule, agentsMd: string): Outputs {
  return (clients) => {
    const native = collectOutputs((client, written) => client.rule?.(rule, written) ?? [])(clients);
    const lacking = clients.filter((client) => client.rule === undefined);
    if (lacking.length === 0) return native;
    const { region, outputs } = ruleFallback(rule, native.find((output) => "file" in output)?.file);
    const notes = lacking.map(({ title }) => ({
      note: `${title} has no path-scoped rules, so each gets a short region in AGENTS.md.`,
    }));
    return [...native, ...outputs, { file: agentsMd, region: `rule-${rule.name}`, text: region }, ...notes];
  };
}

export async function outputsOf(capability: Capability, setting: Setting): Promise<Outputs> {
  const { fragment, use, values, placeOf } = setting;
  const { scope, inputs } = use;
  if (capability.type === "mcp_server") {
    const server = serverWith(capability, (text) => fillText({ file: fragment.manifest.file, text }, values));
    refuseSecrets(server, (path) => placeOf(...path));
    return collectOutputs((client, written) => serverOutputs(client, server, written));
  }
  const origin = () => placeOf("source");
  if (capability.type === "skill") {
    const files = await readSourceFolder(fragment, capability.source, origin);
    const skill = parseSkill(capability.name, normalisePath(capability.source), files, values, origin);
    return collectOutputs((client, written) => client.skill(skill, written));
  }
  if (capability.type === "deepschema") {
    const files = await readSourceFolder(fragment, capability.source, origin);
    const outputs = schemaOutputs(capability.name, normalisePath(capability.source), files, values, origin);
    return () => outputs;
  }

  const source = await readSource(fragment, capability.source, origin);
  switch (capability.type) {
    case "project_memory": {
      const isForClaude = capability.adapters_supported?.every((tool) => tool === "claude-code");
      const file = isForClaude ? inputs.claudeMd : inputs.agentsMd;
      return () => [{ file, region: capability.region, text: fillText(source, values) }];
    }
    case "ontology":
      return () => [
        { file: posix.join(scope, DATA_DIR, "ontology", `${fragment.id}.yaml`), text: fillYaml(source, values) },
      ];
    case "task_harness":
      return () => [{ file: `${DATA_DIR}/task-harnesses/${capability.name}.yaml`, text: fillYaml(source, values) }];
    case "intent_dna": {
      const text = fillYaml(source, values);
      readDocument((await import("../../policy/dna/format.js")).DNA, source.file, Buffer.from(text));
      refusePastedCommands(source, values, /\/checkpoints(?:\/\d+(?:\/command)?)?$/);
      return () => [{ file: `${DNA_LAYERS}/${fragment.id}.yaml`, text }];
    }
    case "rule":
      return ruleOutputs(
        parseRule(capability, scope, source, values, () => placeOf("globs")),
        inputs.agentsMd,
      );
    case "slash_command": {
      const command = parsePrompt(capability.name, source, values, false);
      return collectOutputs((client, written) => client.command(command, written));
    }
    case "subagent": {
      const subagent = toSubagent(parsePrompt(capability.name, source, values, true));
      return collectOutputs((client) => client.subagent(subagent));
    }
    case "executable_hook":
      return hookOf(capability, setting, source);
  }
}
