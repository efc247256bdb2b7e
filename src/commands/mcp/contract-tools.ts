import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { listMatchers, openSchemas } from "../../contracts/deepschema/schemas.js";
import { markPassed } from "../../contracts/review/passes.js";
import { prepareReviews } from "../../contracts/review/reviews.js";
import { pathInProject } from "../../engine/project.js";
import { formatPlace, Refusal } from "../../findings/finding.js";
import { resolvePath } from "../../io/tree/tree.js";
import { workTree } from "../../io/tree/work-tree.js";
import { openProject } from "../open-project.js";
import { readStatus, toUnitJson } from "../status/status.js";
import { KINDS } from "../validate/kinds.js";
import { validatePaths } from "../validate/validate.js";
import { READS, reply, type McpOptions } from "./reply.js";

const WRITES_STATE = { destructiveHint: false, idempotentHint: true, openWorldHint: false };

async function listNamedSchemas(root: string) {
  return (await openSchemas(workTree(root), root)).named.map((found) => {
    const { name, manifest } = found;
    const summary =
      manifest instanceof Refusal
        ? `Error: failed to parse ${manifest.findings.map((finding) => `${formatPlace(finding)}: ${finding.message}`).join(" ")}`
        : (manifest.value.summary ?? "");
    return { name, summary, matchers: listMatchers(found) };
  });
}

export function addContractTools(server: McpServer, options: McpOptions): void {
  const root = options.projectRoot;
  const paths = (what: string) =>
    z.array(z.string()).optional().describe(`From the project's root. By default, ${what}.`);
  const inside = (typed: readonly string[] = []) =>
    Promise.all(
      typed.map(async (each) => {
        const path = pathInProject(root, root, each);
        await resolvePath(workTree(root), path);
        return path;
      }),
    );

  server.registerTool(
    "get_named_schemas",
    {
      description:
        "Lists the named DeepSchemas: the contracts for this project's files, and the globs that each covers.",
      annotations: READS,
    },
    () => reply(() => listNamedSchemas(root)),
  );

  server.registerTool(
    "get_review_instructions",
    {
      description:
        "Lists the DeepSchema reviews that have not passed, one for each rule and file. Each has a promptFile with all that its reviewer needs: hand it to a subagent, or follow it yourself.",
      inputSchema: z.object({
        files: paths("the files that have changed in git"),
        base: z.string().optional().describe("What the branch started from."),
      }),
      annotations: WRITES_STATE,
    },
    ({ files, base }) =>
      reply(async () => {
        const { reviews, rules, passed, findings } = await prepareReviews(root, await inside(files), base);
        const due = rules.filter((rule) => reviews.some(({ schema }) => schema === rule.schema));
        return {
          findings,
          passed,
          reviews: reviews.map(({ id, rule, file, promptFile }) => ({ review_id: id, rule, file, promptFile })),
          rules: due.map(({ name, instructions }) => ({ name, instructions })),
        };
      }),
  );

  server.registerTool(
    "mark_review_as_passed",
    {
      description: "Records that a review has passed. That holds until the file or its schema changes.",
      inputSchema: z.object({ review_id: z.string() }),
      annotations: WRITES_STATE,
    },
    ({ review_id: id }) => reply(() => markPassed(root, id).then(() => ({ findings: [] }))),
  );

  server.registerTool(
    "validate",
    {
      description: "Checks files against their formats and their DeepSchemas' JSON Schemas, and says where each fails.",
      inputSchema: z.object({
        paths: paths("the whole project"),
        type: z
          .enum([...KINDS.keys()])
          .optional()
          .describe("For a file whose path does not say what it is."),
        strict: z.boolean().optional().describe("Fail on what clients add to the Agent Skills format."),
      }),
      annotations: options.runCommands ? undefined : READS,
    },
    ({ paths: typed, type, strict }) =>
      reply(async () => {
        const relative = (await inside(typed)).map((path) => `./${path}`);
        return validatePaths(relative, { ...options, type, strict });
      }),
  );

  server.registerTool(
    "status",
    {
      description: "Shows the state of each unit that anamnesis manages, with drift and the updates that wait.",
      annotations: READS,
    },
    () =>
      reply(async () => {
        const { units, findings } = await readStatus(await openProject(options));
        return { findings, units: units.map(toUnitJson) };
      }),
  );
}
