import { posix } from "node:path";
import type { Client } from "../../clients/client.js";
import { CLIENTS } from "../../clients/clients.js";
import { findText } from "../../clients/protocol.js";
import { parseFrontMatter, parseListField, withFrontMatter } from "../../io/documents/front-matter.js";
import { slugify } from "../../io/documents/names.js";
import { toPlainText, withFinalNewline } from "../../io/documents/text.js";
import { readTomlValue } from "../../io/documents/toml.js";
import type { Capability } from "../../io/generated/fragment.js";
import { readFolderFiles } from "../../io/tree/folder-files.js";
import type { Tree } from "../../io/tree/tree.js";
import { refusePromotion, textFile, toCapabilityName, type Part, type PromoteOptions } from "./part.js";

/** Where a client's description has each type that is kept in a folder. */
const KEYS = { rule: "rules", skill: "skills", slash_command: "commands", subagent: "subagents" } as const;

interface ClientPlace {
  readonly client: Client;
  readonly type: keyof typeof KEYS;
  readonly scope: string;
  /** The client's folder for that type, and the path below it. */
  readonly folder: string;
  readonly rest: string;
}

/** What a path is, by the client's folder that it lies in. */
export function findClientPlace(path: string): ClientPlace | undefined {
  for (const client of CLIENTS) {
    for (const type of ["rule", "skill", "slash_command", "subagent"] as const) {
      for (const name of client[KEYS[type]]?.folders ?? []) {
        const at = `/${path}`.indexOf(`/${name}/`);
        if (at < 0) continue;
        const scope = path.slice(0, Math.max(0, at - 1)) || ".";
        const folder = path.slice(0, at + name.length);
        return { client, type, scope, folder, rest: path.slice(folder.length + 1) };
      }
    }
  }
  return undefined;
}

export async function gatherSkill(tree: Tree, folder: string, native?: ClientPlace): Promise<Part> {
  const files = (await readFolderFiles(tree, folder)) ?? [];
  if (!files.some(({ name }) => name === "SKILL.md"))
    refusePromotion(folder, "A skill is a folder with a SKILL.md.", "Give such a folder.");
  const name = slugify(toCapabilityName(posix.basename(folder), folder));
  return {
    from: folder,
    scope: native?.scope ?? ".",
    capabilities: [{ type: "skill", name, source: `skills/${name}` }],
    files: files.map((file) => ({ ...file, name: `skills/${name}/${file.name}` })),
    originals: native ? files.map(({ file }) => ({ kind: "file", file, client: native.client })) : [],
  };
}

function convertTomlAgent(path: string, text: string): string {
  const agent = readTomlValue(text);
  const body = findText(agent, "developer_instructions");
  if (body === undefined)
    refusePromotion(path, "This agent has no `developer_instructions`, or is not valid TOML.", "Correct it first.");
  const fields = { name: findText(agent, "name"), description: findText(agent, "description") };
  return withFrontMatter(fields, withFinalNewline(body));
}

function convertTomlCommand(path: string, text: string): string {
  const [description, prompt] = ["description", "prompt"].map((key) => findText(readTomlValue(text), key));
  if (prompt === undefined)
    refusePromotion(path, "This command has no `prompt`, or is not valid TOML.", "Correct it first.");
  if (/[!@]\{/.test(prompt)) {
    const message = "Only Gemini CLI can run or paste in what this command has in braces.";
    refusePromotion(path, message, "Leave it where it is.");
  }
  const body = withFinalNewline(prompt.replaceAll("{{args}}", () => "$ARGUMENTS"));
  return description === undefined ? body : withFrontMatter({ description }, body);
}

/** A client's file in the form that Claude Code reads, which is the form of a fragment's source. */
function toSourceText(path: string, type: string | undefined, saved: string): string {
  if (path.endsWith(".toml") && type === "subagent") return convertTomlAgent(path, saved);
  if (path.endsWith(".toml") && type === "slash_command") return convertTomlCommand(path, saved);
  if (!/(?:^|\/)\.opencode\/commands?\//.test(path)) return toPlainText(saved);
  return toPlainText(saved).replace(/\$([1-9]\d*)/g, (_word, number: string) => `$${Number(number) - 1}`);
}

/** A rule, a command, a subagent or other text. Outside a client's folders, the file is copied and left. */
export function gatherText(path: string, saved: string, id: string, options: PromoteOptions): Part {
  const native = findClientPlace(path);
  const type = options.type ?? native?.type;
  const text = toSourceText(path, type, saved);
  const { fields, body } = parseFrontMatter(text);
  const stem = (native?.rest ?? posix.basename(path)).replace(/(?:\.(?:instructions|prompt|agent))?\.\w+$/, "");
  const name = toCapabilityName(type === "subagent" && typeof fields.name === "string" ? fields.name : stem, path);
  const part = (capability: Capability & { source: string }, content = text): Part => ({
    from: path,
    scope: native?.scope ?? ".",
    capabilities: [capability],
    files: [textFile(capability.source, content)],
    originals:
      native || /(?:^|\/)\.anamnesis\//.test(path) ? [{ kind: "file", file: path, client: native?.client }] : [],
  });

  const written =
    fields.alwaysApply === true ? [] : (parseListField(fields.paths ?? fields.globs ?? fields.applyTo) ?? []);
  // Cursor matches a glob without a slash at the root alone.
  const [glob, ...globs] =
    options.glob ?? written.map((each) => (path.endsWith(".mdc") && !each.includes("/") ? `/${each}` : each));
  if (type === "rule" && glob !== undefined)
    return part({ type, name, source: `rules/${name}.md`, globs: [glob, ...globs] });
  if (type === "rule" && options.type)
    refusePromotion(path, "A rule needs the globs of the files that it is about.", "Add --glob, or leave --type out.");
  if (type === "rule" && path.endsWith(".mdc") && fields.alwaysApply !== true) {
    const hint = "Add --glob, or use --type project_memory to have it always loaded.";
    refusePromotion(path, "Only Cursor has rules that the agent or a mention calls up.", hint);
  }
  if (type === "rule" || type === "project_memory")
    return part({ type: "project_memory", region: name, source: `content/${name}.md` }, body);
  if (type === "ontology") return part({ type, source: `ontology/${id}.yaml` });
  if (type === "slash_command") return part({ type, name, source: `commands/${name}.md` });
  if (type === "subagent") return part({ type, name, source: `agents/${name}.md` });
  if (type === "task_harness") return part({ type, name, source: `task-harnesses/${name}.yaml` });
  const hint = "Say so with --type; for a part of AGENTS.md, give AGENTS.md#Heading.";
  return refusePromotion(path, "Its place does not say what kind of thing this is.", hint);
}
