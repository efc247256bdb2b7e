// Input past each limit of docs/reference/files.md, in its most costly form. A test checks the refusals, and a benchmark times them.
import fs from "node:fs";
import { dirname, join } from "node:path";

const MIB = 1024 * 1024;
const HEAD = "version: 1\nproject: { name: demo }\ntools: [claude-code, codex]\nfragments: [{ id: a, version: 1 }]\n";
const [FRAGMENT, LOCK] = [".anamnesis/fragments/a", ".anamnesis/manifest.lock.json"];

const filled = (piece, size) => piece.repeat(size / piece.length - 200);
const range = (length) => Array.from({ length }, (_item, index) => index);
const withCapability = (capability) => ({
  [`${FRAGMENT}/fragment.yaml`]: JSON.stringify({ id: "a", version: 1, capabilities: [capability] }),
});
const withLayer = (fields) => ({
  ".anamnesis/dna/a.yaml": JSON.stringify({
    version: "0.1.0",
    id: "a",
    name: "a",
    type: "project",
    cascade: { inherits: [] },
    genes: {},
    contexts: {},
    roles: { r: { description: "A role" } },
    ...fields,
  }),
});
const withServer = (files) => ({ ...withCapability({ type: "mcp_server", name: "db", command: "db" }), ...files });
const aliasBomb = ["k0: &k0 [x]", ...range(40).map((n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`), ""].join("\n");
const shellCall = (command) =>
  JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } });

const SOUND_PROJECT = {
  Agentfile: HEAD,
  ...withCapability({ type: "project_memory", source: "text.md", region: "a" }),
  [`${FRAGMENT}/text.md`]: "Text\n",
};

export const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=256" };

/** `files` are laid over the sound project. A number is a file of that size with nothing on disk; `{ link }` is a link. */
export const PAST_LIMITS = [
  ["a large Agentfile", "document-too-large", () => ({ Agentfile: MIB + 1 })],
  ["a large source", "document-too-large", () => ({ [`${FRAGMENT}/text.md`]: MIB + 1 })],
  ["a large host", "document-too-large", () => ({ "AGENTS.md": 4096 * MIB })],
  ["a large base", "document-too-large", () => ({ ".anamnesis/base/AGENTS.md.base": 32 * MIB + 1 })],
  ["a large lock", "document-too-large", () => ({ [LOCK]: 32 * MIB + 1 })],
  ["deep YAML in brackets", "document-too-deep", () => ({ Agentfile: `${HEAD}x: ${filled("[", MIB)}` })],
  ["deep YAML in dashes", "document-too-deep", () => ({ Agentfile: `${HEAD}x:\n${filled("- ", MIB)}a` })],
  ["a deep lock", "document-too-deep", () => ({ [LOCK]: filled("[", 16 * MIB) + filled("]", 16 * MIB) })],
  ["deep JSON", "document-too-deep", () => withServer({ ".mcp.json": filled("[", 32 * MIB) })],
  [
    "deep TOML in brackets",
    "document-too-deep",
    () => withServer({ ".codex/config.toml": `a = ${filled("[", 32 * MIB)}` }),
  ],
  [
    "TOML just too deep",
    "document-too-deep",
    () => withServer({ ".codex/config.toml": `a = ${"[".repeat(64)}${"]".repeat(64)}` }),
  ],
  [
    "deep TOML in dots",
    "document-too-deep",
    () => withServer({ ".codex/config.toml": `${filled("a.", 32 * MIB)}a = 1` }),
  ],
  ["aliases that double", "yaml-malformed", () => ({ Agentfile: HEAD + aliasBomb })],
  [
    "aliases that double, in a checked file",
    "yaml-malformed",
    () => ({
      "data.yaml": aliasBomb,
      ".deepschema.data.yaml.yml": "json_schema_path: any.json\n",
      "any.json": "{}",
    }),
    "validate data.yaml",
  ],
  [
    "a skill with many files",
    "document-too-large",
    () => ({
      ...withCapability({ type: "skill", name: "s", source: "s" }),
      ...Object.fromEntries(range(1001).map((n) => [`${FRAGMENT}/s/${n}.md`, ""])),
    }),
  ],
  [
    "a rule's braces",
    "schema-constraint-failed",
    () => withCapability({ type: "rule", name: "r", source: "text.md", globs: [filled("{a,b}", MIB)] }),
  ],
  [
    "a role's braces",
    "schema-constraint-failed",
    () => withLayer({ roles: { r: { description: "A role", scope: { write: [filled("{a,{b,c},d}", MIB)] } } } }),
  ],
  [
    "a workflow with many steps",
    "document-too-large",
    () => withLayer({ workflow: { name: "w", steps: range(30_000).map((n) => ({ id: `s${n}`, role: "r" })) } }),
  ],
  ["a long id", "schema-constraint-failed", () => ({ Agentfile: HEAD.replace("id: a", `id: ${filled("a", MIB)}`) })],
  [
    "a long chain of links",
    "path-unsafe",
    () => Object.fromEntries(range(41).map((n) => [n === 0 ? "AGENTS.md" : `${n}.md`, { link: `${n + 1}.md` }])),
  ],
  [
    "a large report",
    "document-too-large",
    () => withLayer({}),
    "dna run done --summary -",
    () => filled("a", 64 * MIB),
  ],
  ["a large hook payload", "over the limit", () => ({}), "hook", () => shellCall(filled("a", 64 * MIB))],
  [
    "commands within commands",
    "nests more than 8",
    () => withLayer({}),
    "hook",
    () => shellCall(filled("sudo ", MIB / 8)),
  ],
].map(([name, says, files, args = "update --apply", input]) => ({ name, says, files, args, input }));

/** Writes such files into a folder. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries({ ...SOUND_PROJECT, ...files })) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    if (typeof content === "object") fs.symlinkSync(content.link, join(root, path));
    else fs.writeFileSync(join(root, path), typeof content === "number" ? "" : content);
    if (typeof content === "number") fs.truncateSync(join(root, path), content);
  }
}
