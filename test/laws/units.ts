// How a person finds and edits each unit. None of it uses anamnesis's own readers, which the laws are there to judge.
import { applyEdits, findNodeAtLocation, getNodePath, getNodeValue, modify, parseTree } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { lines } from "../support/sandbox.js";
import { comment, gene, item, withKey, withLine } from "./library.js";

/** The user's own files before the first update, with spacing and comments that no serialiser would write. */
export const OWN_FILES = {
  "AGENTS.md": lines("# Notes\t", "", "<!-- other:begin -->", "```", "<!-- /anamnesis:region -->", "```"),
  ".mcp.json": lines(
    "// Our servers",
    "{",
    '    "mcpServers": {',
    '        "wiki" :{ "url": "https:\\/\\/wiki.example" } // hosted',
    "    },",
    "",
    '    "retries": 1.50',
    "}",
  ),
  ".claude/settings.json": lines(
    "{",
    '\t"hooks": {',
    '\t\t"PreToolUse": [',
    '\t\t\t{"matcher":"Bash",  "hooks":[{"type":"command","command":"./audit"}]}',
    "\t\t]",
    "\t},",
    '\t"model": "caf\\u00e9"',
    "}",
  ),
  ".codex/config.toml": lines(
    "# Our settings",
    "retries   = 1_000 # plenty",
    "",
    "",
    "[ mcp_servers.wiki ]",
    "  url = 'https://wiki.example'",
  ),
};

/** The file with one more line or key of the user's own, before our units or after them. */
export function withOwn(file, text, atEnd, words) {
  if (file.endsWith(".md")) return atEnd ? `${text}Own ${words}\n` : text.replace(/(?<=\n)/, `Own ${words}\n`);
  if (file.endsWith(".toml"))
    return atEnd ? `${text}\n[profiles."${words}"] # own\n` : text.replace(/(?<=\n)/, `"${words}"=1 # own\n`);
  const [list, value] =
    file === ".mcp.json"
      ? [["mcpServers"], `"${words}":{"command":"own"}`]
      : [["hooks", "PreToolUse"], `{"hooks":[{"type":"command","command":"own ${words}"}]}`];
  const { offset, length } = findNodeAtLocation(parseTree(text), list).children.at(atEnd ? -1 : 0);
  const gap = /\n[ \t]*$/.exec(text.slice(0, offset))?.[0] ?? " ";
  return atEnd
    ? `${text.slice(0, offset + length)},${gap}${value}${text.slice(offset + length)}`
    : `${text.slice(0, offset)}${value},${gap}${text.slice(offset)}`;
}

const sourceOf = (text, { offset, length }) => text.slice(offset, offset + length);

/** Cuts out a member of a list or an object, with the space before it and one comma. */
function without(text, node) {
  const before = text.slice(0, node.offset).trimEnd();
  const after = text.slice(node.offset + node.length);
  if (after.startsWith(",")) return before + after.slice(1);
  return before.replace(/,((?:\s*\/\/.*)*)$/, "$1") + after;
}

const withValue = (text, path, value) => applyEdits(text, modify(text, path, value, {}));
const groupsIn = (text, event) => findNodeAtLocation(parseTree(text), ["hooks", event])?.children ?? [];
const serverIn = (text) => findNodeAtLocation(parseTree(text), ["mcpServers", "db"]);

const TABLE = /(?:\r?\n)?^\[mcp_servers\.db\]\r?\n(?:[^[\r\n].*\r?\n)*/m;

/** The bytes of a JSON or TOML file that are not in our entries. */
export function outsideEntries(file, saved) {
  // A comment in an entry outlives the entry. That it does is law 2.
  let text = saved.replace(/\r?\n[ \t]*(?:#|\/\/) aside .*/g, "");
  if (file.endsWith(".toml")) return text.replace(TABLE, "");
  const nextOfOurs = () =>
    serverIn(text)?.parent ??
    ["SessionStart", "SubagentStart"]
      .map((event) => findNodeAtLocation(parseTree(text), ["hooks", event])?.parent)
      .find(Boolean) ??
    groupsIn(text, "PreToolUse").find((group) => /\.anamnesis\/hooks\/|"beside /.test(sourceOf(text, group)));
  for (let node = nextOfOurs(); node; node = nextOfOurs()) text = without(text, node);
  return text;
}

// Each unit has `edit` and `remove`, from its file's text to the new text. No text means no file.

const editLines = (pattern, toLine) => (text, change, words) =>
  text.replace(
    pattern,
    (_all, start, body, end) => start + lines(...withLine(body.split("\n").slice(0, -1), change, toLine(words))) + end,
  );

function region(fragment, id) {
  const pattern = new RegExp(`(<!-- anamnesis:region id=${id} .*\\n)([^]*?)(<!-- /anamnesis:region -->\\n)`);
  return { fragment, file: "AGENTS.md", edit: editLines(pattern, item), remove: (text) => text.replace(pattern, "") };
}

const wholeFile = (fragment, file, toLine, pattern = /^()([^]*)()$/) => ({
  fragment,
  file,
  edit: editLines(pattern, toLine),
  remove: () => undefined,
});

const jsonServer = {
  fragment: "server",
  file: ".mcp.json",
  edit(text, change, words) {
    const server = serverIn(text);
    if (!server) return text;
    if (change.isAside) return text.replace(/"db": \{\n/, `$&// aside ${words}\n`);
    const env = getNodeValue(findNodeAtLocation(server, ["env"]));
    return withValue(text, [...getNodePath(server), "env"], withKey(env, change, words));
  },
  remove: (text) => (serverIn(text) ? without(text, serverIn(text).parent) : text),
};

const tomlServer = {
  fragment: "server",
  file: ".codex/config.toml",
  edit: (text, change, words) =>
    text.replace(TABLE, (table) =>
      table.replace(/^env = .*/m, (line) => {
        if (change.isAside) return `# aside ${words}\n${line}`;
        const pairs = Object.entries(withKey(parseToml(line).env, change, words));
        return `env = {${pairs.map(([key, value]) => `${key}='${String(value)}'`).join(", ")}}`;
      }),
    ),
  remove: (text) => text.replace(TABLE, ""),
};

function registration(fragment, file) {
  const groupIn = (text) =>
    groupsIn(text, "PreToolUse").find((group) => sourceOf(text, group).includes(`.anamnesis/hooks/${fragment}/run`));
  return {
    fragment,
    file,
    edit(text, { how, isAside }, words) {
      const group = groupIn(text);
      if (!group) return text;
      const set = (path, value) => withValue(text, [...getNodePath(group), ...path], value);
      if (isAside) return set(["hooks", -1], { type: "command", command: `beside ${words}` });
      if (how === "replace") return set(["matcher"], words);
      return how === "insert" ? set(["hooks", 0, "statusMessage"], words) : set(["hooks", 0, "timeout"], undefined);
    },
    remove: (text) => (groupIn(text) ? without(text, groupIn(text)) : text),
  };
}

/** `anamnesis-dna` is no fragment of the library's: its units are derived from the layer that `intent` ships. */
export const UNITS = {
  alpha: region("alpha", "alpha"),
  beta: region("beta", "beta"),
  gamma: wholeFile("gamma", ".anamnesis/ontology/gamma.yaml", item),
  jsonServer,
  tomlServer,
  script: wholeFile("guard", ".anamnesis/hooks/guard/guard.sh", comment),
  launcher: wholeFile("guard", ".anamnesis/hooks/guard/run", comment),
  claudeHook: registration("guard", ".claude/settings.json"),
  codexHook: registration("guard", ".codex/hooks.json"),
  layer: wholeFile("intent", ".anamnesis/dna/intent.yaml", gene, /(^ {2}limit: .*\n)([^]*)()/m),
  derivedRegion: region("anamnesis-dna", "intent-dna"),
  derivedLauncher: wholeFile("anamnesis-dna", ".anamnesis/hooks/anamnesis-dna/run", comment),
  derivedHook: registration("anamnesis-dna", ".claude/settings.json"),
};
