import { claudeCode } from "../clients/claude-code.js";
import type { Server } from "../clients/client.js";
import { toMappingIfAny } from "../io/documents/values.js";
import type { Ir } from "./dna/ir.js";
import { renderPolicyRegion } from "./dna/prompts.js";
import { buildRolePrompt, POLICY_HOOK } from "./render.js";

export interface SdkInputs {
  readonly root: string;
  /** What is in force with no role. */
  readonly ir: Ir;
  readonly inRole: (name: string) => Ir;
  /** The role of the main agent. */
  readonly role: string | undefined;
  readonly servers: readonly Server[];
  /** The shell command that answers a hook. */
  readonly hook: string;
}

/** `Options` for the Claude Agent SDK. They stand alone, so the SDK is told to load no settings, which would double them. */
export function buildSdkOptions({ root, ir, inRole, role, servers, hook }: SdkInputs) {
  const agents = new Map(
    ir.roles.map((each) => {
      const { description, body } = buildRolePrompt(each, ir, inRole(each.name));
      const { allow, deny } = each.tool_permissions ?? {};
      const tools = allow?.filter((tool) => !deny?.includes(tool));
      return [each.name, { description, prompt: body, tools, disallowedTools: deny, model: each.model }];
    }),
  );
  const { prompt, tools, disallowedTools, model } = agents.get(role ?? "") ?? {};
  const timeout = POLICY_HOOK.on.find(({ event }) => event === "PreToolUse")?.timeout;
  return {
    cwd: root,
    settingSources: [],
    systemPrompt: {
      type: "preset",
      preset: "claude_code",
      append: [renderPolicyRegion({ ...ir, workflows: [] }), prompt].filter(Boolean).join("\n"),
    },
    model,
    tools,
    disallowedTools,
    agents: toMappingIfAny([...agents]),
    mcpServers: toMappingIfAny(
      servers.map(({ timeout: _timeout, ...server }) => [server.name, claudeCode.servers[0]?.write(server)]),
    ),
    settings: { hooks: { PreToolUse: [{ hooks: [{ type: "command", command: hook, timeout }] }] } },
  };
}
