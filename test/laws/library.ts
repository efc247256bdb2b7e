import { lines } from "../support/sandbox.js";

/** Danish, Czech and Estonian each sort these in another order, and Turkish has another lower case for one. */
export const KEYS = ["AA", "CH", "DB", "ID", "TZ", "ZONE"];

/** Inserts, replaces or deletes one line. */
export const withLine = (texts, { at, how }, line) =>
  texts.toSpliced(at % (texts.length + 1), how === "insert" ? 0 : 1, ...(how === "delete" ? [] : [line]));

/** Adds, sets or deletes one key. An added key is named after its value. */
export function withKey(table, { at, how }, value) {
  const key = how === "insert" ? value.replace(/\W/g, "_").toUpperCase() : KEYS[at % KEYS.length];
  const entries = Object.entries({ ...table, [key]: value });
  return Object.fromEntries(entries.filter(([name]) => how !== "delete" || name !== key));
}

export const item = (words) => `- ${words}`;
export const comment = (words) => `# ${words}`;
export const gene = (words) =>
  `  ${words.replace(/\W/g, "_")}: { description: ${words}, codons: [{ type: attract, target: care }] }`;

/** The hard limit is what gives the layer its hooks. */
const LAYER_HEAD = [
  "version: 0.1.0",
  "id: intent",
  "name: intent",
  "type: project",
  'cascade: { inherits: ["species:default"] }',
  "contexts: {}",
  "genes:",
  "  limit: { description: Limit, codons: [{ type: threshold, condition: force_push == false }] }",
];

/** A fragment with one source, in which each version changes a line. */
const ofLines = (capability, toLine, head = []) => ({
  first: (id) => [1, 2, 3, 4, 5, 6, 7].map((n) => toLine(`${id} ${n}`)),
  next: (texts, change, words) => withLine(texts, change, toLine(words)),
  files: (texts) => ({ [capability.source]: lines(...head, ...texts) }),
  manifest: () => ({ capabilities: [capability] }),
});

const script = ofLines({ source: "guard.sh" }, comment, ["#!/bin/sh"]);

/** What each fragment holds at `first`, and in its `next` version. `beta` is the project's, and the rest a library's. */
export const FRAGMENTS = {
  alpha: ofLines({ type: "project_memory", source: "text.md", region: "alpha" }, item),
  beta: ofLines({ type: "project_memory", source: "text.md", region: "beta" }, item),
  gamma: ofLines({ type: "ontology", source: "map.yaml" }, item),
  intent: ofLines({ type: "intent_dna", source: "layer.yaml" }, gene, LAYER_HEAD),
  server: {
    first: () => Object.fromEntries(["MODE", ...KEYS].map((key) => [key, "server 1"])),
    next: withKey,
    files: () => ({}),
    manifest: (env) => ({ capabilities: [{ type: "mcp_server", name: "db", command: "db", args: ["--serve"], env }] }),
  },
  // A line changes the script, a parameter the launcher, and the matcher or the timeout both registrations.
  guard: {
    first: (id) => ({ texts: script.first(id), note: "guard 1", matcher: "Bash", timeout: 5 }),
    next: (hook, change, words) => ({
      texts: script.next(hook.texts, change, words),
      note: change.at % 2 === 0 ? words : hook.note,
      matcher: change.how === "replace" ? ["Bash", "Edit|Write", "Bash|Edit"][change.at % 3] : hook.matcher,
      timeout: hook.timeout + Number(change.how === "insert"),
    }),
    files: ({ texts }) => script.files(texts),
    manifest: ({ note, matcher, timeout }) => ({
      params: { type: "object", properties: { note: { type: "string", default: note } } },
      capabilities: [{ type: "executable_hook", event: `PreToolUse:${matcher}`, source: "guard.sh", timeout }],
    }),
  },
};
