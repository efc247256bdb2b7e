import { distinct, Refusal, type Finding } from "../../findings/finding.js";
import type { Tree } from "../../io/tree/tree.js";
import { findNamedSchemas, readSchemaAt, type DiscoveredSchema } from "./discovery.js";
import { compileGlob } from "./globs.js";
import { createResolver, type Schema } from "./inheritance.js";
import { toAnonymousManifest } from "./manifest.js";

interface ApplicableSchemas {
  readonly schemas: readonly Schema[];
  /** Why some that should apply cannot be used. */
  readonly broken: readonly Finding[];
}

/** A project's DeepSchemas. */
export interface Schemas {
  readonly named: readonly DiscoveredSchema[];
  /** What is wrong with the named manifests that cannot be read. Any file might be theirs. */
  readonly unreadable: readonly Finding[];
  readonly resolve: (found: DiscoveredSchema) => Schema | Refusal;
  /** The named schemas that match a file, and then its anonymous one. No folder is searched. */
  findApplicable(path: string): Promise<ApplicableSchemas>;
}

export const listMatchers = ({ manifest, origin }: DiscoveredSchema): readonly string[] =>
  manifest instanceof Refusal || origin === "anonymous" ? [] : (manifest.value.matchers ?? []);

export async function openSchemas(tree: Tree, root: string): Promise<Schemas> {
  const byName = await findNamedSchemas(tree, root);
  const named = [...byName.values()];
  const resolve = createResolver(byName);
  const tests = named.map((found) => ({ found, matchers: listMatchers(found).map(compileGlob) }));
  return {
    named,
    resolve,
    unreadable: named.flatMap(({ manifest }) => (manifest instanceof Refusal ? manifest.findings : [])),
    async findApplicable(path) {
      const beside = toAnonymousManifest(path);
      // A file's name can be so long that it leaves no room for a schema's.
      const canExist = Buffer.byteLength(beside.slice(beside.lastIndexOf("/") + 1)) < 256;
      const anonymous = canExist ? await readSchemaAt(tree, beside, "anonymous") : undefined;
      const matching = tests.filter(({ matchers }) => matchers.some((matches) => matches(path)));
      const all = [...matching.map(({ found }) => found), ...(anonymous ? [anonymous] : [])].map(resolve);
      return {
        schemas: all.flatMap((schema) => (schema instanceof Refusal ? [] : [schema])),
        broken: distinct(all.flatMap((schema) => (schema instanceof Refusal ? schema.findings : []))),
      };
    },
  };
}
