import { posix } from "node:path";
import { groupedEntry, sameNames, skillIn, usesServerSentEvents, type Client } from "./client.js";
import { formatClaudeReply, parseEvent } from "./protocol.js";

export const claudeCode: Client = {
  id: "claude-code",
  title: "Claude Code",
  detectedBy: ["CLAUDE.md", ".claude", "CLAUDE.local.md"],
  folders: {
    rule: [".claude/rules"],
    skill: [".claude/skills"],
    slash_command: [".claude/commands"],
    subagent: [".claude/agents"],
  },

  // With any other key than `paths`, or anything above the front matter, the rule would always be loaded.
  rule: ({ scope, name, globs, body }) => [
    { file: posix.join(scope, ".claude/rules", `${name}.md`), fields: { paths: globs }, body },
  ],
  skill: (skill) => skillIn(".claude/skills", skill),
  command: ({ name, text }) => [{ file: `.claude/commands/${name}.md`, text }],
  subagent: ({ name, text }) => [{ file: `.claude/agents/${name}.md`, text }],

  hooks: {
    file: ".claude/settings.json",
    events: sameNames(
      ..."SessionStart SessionEnd Setup InstructionsLoaded UserPromptSubmit UserPromptExpansion PreToolUse".split(" "),
      ..."PostToolUse PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied Notification Stop".split(" "),
      ..."StopFailure SubagentStart SubagentStop TaskCreated TaskCompleted TeammateIdle PreCompact PostCompact".split(
        " ",
      ),
      ..."ConfigChange CwdChanged FileChanged WorktreeCreate WorktreeRemove Elicitation ElicitationResult".split(" "),
    ),
    tool: (name) => name,
    folderVariable: "CLAUDE_PROJECT_DIR",
    namesAgent: true,
    canAsk: true,
    entry: groupedEntry,
  },
  protocol: { recognises: (payload) => "prompt_id" in payload, read: parseEvent, reply: formatClaudeReply },

  servers: [
    {
      file: ".mcp.json",
      table: "mcpServers",
      // An entry with a `url` and no `type` is dropped.
      write(server) {
        const { name: _name, ...fields } = server;
        return server.url === undefined ? fields : { type: usesServerSentEvents(server) ? "sse" : "http", ...fields };
      },
    },
  ],
};
