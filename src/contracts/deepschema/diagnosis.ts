import { collectFindings, distinct, Refusal, unlessRefused, warning, type Finding } from "../../findings/finding.js";
import { findFiles } from "../../io/git/project-files.js";
import type { WorkTree } from "../../io/tree/work-tree.js";
import { findAnonymousSchemas, isSkipped, type DiscoveredSchema } from "./discovery.js";
import { compileGlob } from "./globs.js";
import { readJsonSchema } from "./json-schema.js";
import { findTargetFile } from "./manifest.js";
import { checkSoundness } from "./references.js";
import { hasKeyword, onlyRestates } from "./requirements.js";
import { findJsonSchemaOwner, listMatchers, openSchemas, type Schema } from "./schemas.js";

const MATCHER_MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/\{.*,.*\}|^!/, "Braces and `!` are plain characters here. Write one matcher for each case."],
  [/^\.?\//, "Start it with a name in the project's root, without `./` or `/`."],
  [/\/$/, "To match all that is in a folder, end it with `/**`."],
  [/\\/, "Write `/` between folders."],
  [/^[^/]*$/, "It is matched from the project's root. For any folder, start it with `**/`."],
];

function checkMatchers(schema: Schema, files: readonly string[]): Finding[] {
  return listMatchers(schema).flatMap((matcher, index) => {
    if (files.some(compileGlob(matcher))) return [];
    const mistake = MATCHER_MISTAKES.find(([pattern]) => pattern.test(matcher));
    const hint = mistake?.[1] ?? "If the files have moved, correct it.";
    const place = schema.manifest.locate(["matchers", index]);
    return [warning("matcher-unmatched", "This matcher matches no file.", { ...place, hint })];
  });
}

async function checkTarget({ tree, path, file, origin }: DiscoveredSchema): Promise<Finding[]> {
  const target = origin === "anonymous" ? findTargetFile(path) : undefined;
  if (target === undefined || (await tree.entry(target))) return [];
  const hint = "Its name is `.deepschema.`, the file's whole name, and `.yml`.";
  const message = `This schema is for ${target}, and there is no such file.`;
  return [warning("matcher-unmatched", message, { file, line: 1, hint })];
}

async function checkRequirements(schema: Schema): Promise<Finding[]> {
  const owner = findJsonSchemaOwner(schema);
  const structure = owner && (await unlessRefused(() => readJsonSchema(owner)));
  return Object.entries(schema.manifest.value.requirements ?? {}).flatMap(([name, text]) => {
    const place = () => schema.manifest.locate(["requirements", name], "key");
    if (structure && onlyRestates(text, structure.value)) {
      const hint = "Remove it. Requirements are for what a JSON Schema cannot say.";
      return [warning("requirement-restates-schema", "The JSON Schema sees to this already.", { ...place(), hint })];
    }
    const hint = "Say it with MUST, SHOULD or MAY, or move it to `instructions`.";
    const message = "This has no RFC 2119 word, so a reviewer cannot tell whether to fail a file for it.";
    return hasKeyword(text) ? [] : [warning("requirement-keyword-missing", message, { ...place(), hint })];
  });
}

/** The project's own DeepSchemas. A schema from a fragment is meant for many projects, so it need not match here. */
export async function diagnoseSchemas(tree: WorkTree, isManaged: (file: string) => boolean): Promise<Finding[]> {
  const findings = await collectFindings(async () => {
    const { named, resolve, unreadable } = await openSchemas(tree, tree.root);
    const own = named.filter(({ origin }) => origin === "project");
    const files = own.length > 0 ? await findFiles(tree, () => true, isSkipped) : [];
    const all = [...unreadable];
    for (const found of [...own, ...(await findAnonymousSchemas(tree))]) {
      const schema = resolve(found);
      all.push(...(await checkSoundness(schema)), ...(await checkTarget(found)));
      if (schema instanceof Refusal) continue;
      if (!isManaged(found.path)) all.push(...checkMatchers(schema, files));
      all.push(...(await checkRequirements(schema)));
    }
    return all;
  });
  return distinct(findings);
}
