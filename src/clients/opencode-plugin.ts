export const OPENCODE_HOOKS = ".opencode/anamnesis-hooks.json";

/** OpenCode's hooks are code. This one plugin runs the commands that every fragment lists in a file of entries. */
export const OPENCODE_PLUGIN = `// Runs the hooks in ${OPENCODE_HOOKS}, by Claude Code's protocol.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("../..", import.meta.url);
const file = new URL("${OPENCODE_HOOKS}", root);

function answerOf({ status, stdout, stderr }) {
  if (status === 2) return { block: stderr || "A project hook blocked this." };
  if (status !== 0) return {};
  try {
    const { reason, hookSpecificOutput: more } = JSON.parse(stdout);
    const block = more?.permissionDecisionReason ?? reason;
    return { block, context: more?.additionalContext };
  } catch {
    return { context: stdout };
  }
}

function ask(event, subject, fields) {
  const payload = { client: "opencode", hook_event_name: event, ...fields };
  const hooks = JSON.parse(readFileSync(file, "utf8")).hooks?.[event] ?? [];
  return hooks
    .filter(({ matcher = ".*" }) => RegExp(\`^(?:\${matcher})$\`).test(subject))
    .map(({ command, timeout = 60 }) =>
      spawnSync("sh", ["-c", command], {
        cwd: fileURLToPath(root),
        input: JSON.stringify(payload),
        encoding: "utf8",
        timeout: timeout * 1000,
      }),
    )
    .map(answerOf);
}

const notesIn = (answers) =>
  answers.flatMap(({ block, context }) => [block, context]).filter(Boolean);

export async function Anamnesis({ directory: cwd }) {
  const [calls, sessions] = [new Map(), new Map()];
  return {
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const session_id = sessionID;
      const call = { cwd, session_id, tool_name: tool, tool_input: args };
      const refusal = ask("PreToolUse", tool, call).find(({ block }) => block);
      if (refusal) throw new Error(refusal.block);
      calls.set(callID, call);
    },
    async "tool.execute.after"({ tool, callID }, result) {
      const notes = notesIn(ask("PostToolUse", tool, calls.get(callID)));
      calls.delete(callID);
      if (notes.length > 0) result.output += \`\\n\\n\${notes.join("\\n\\n")}\`;
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const start = { cwd, session_id: sessionID, source: "startup" };
      if (!sessions.has(sessionID))
        sessions.set(sessionID, notesIn(ask("SessionStart", "startup", start)));
      system.push(...sessions.get(sessionID));
    },
  };
}
`;
