import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { findDnaRoot } from "../../policy/layout.js";
import { abortRun, finishStep, readRunStatus, startNextSteps, startRun } from "../../policy/workflow/run.js";
import { judgeOutputs } from "../dna/output-gate.js";
import { READS, reply, type McpOptions } from "./reply.js";

const WHAT_NEXT = "`ready` has each step to do now: give its prompt to the subagent of its role.";

export function addWorkflowTools(server: McpServer, options: McpOptions): void {
  const root = () => findDnaRoot(options);

  server.registerTool(
    "dna_run_start",
    {
      description: `Starts one of the project's Intent DNA workflows. ${WHAT_NEXT}`,
      inputSchema: z.object({
        workflow: z.string().optional().describe("Its name, if there are several."),
        variables: z.record(z.string(), z.string()).optional(),
        fresh: z.boolean().optional().describe("Also run the steps whose files an earlier run has left."),
      }),
    },
    ({ workflow, variables = {}, fresh }) =>
      reply(() => startRun(root(), workflow, new Map(Object.entries(variables)), fresh)),
  );

  server.registerTool("dna_run_next", { description: `Goes on with the running workflow. ${WHAT_NEXT}` }, () =>
    reply(() => startNextSteps(root())),
  );

  server.registerTool(
    "dna_run_done",
    {
      description: `Reports a step of the running workflow. A pass runs the step's checks, and if \`ok\` is false the findings say what to mend first. ${WHAT_NEXT}`,
      inputSchema: z.object({
        step: z.string().optional().describe("Its id, if several are running."),
        result: z
          .enum(["pass", "fail", "error"])
          .optional()
          .describe("fail is a negative verdict, and error a step that could not be done."),
        summary: z.string().optional().describe("The step's report, which later steps are given."),
      }),
    },
    (step) => reply(() => finishStep(root(), step, judgeOutputs)),
  );

  server.registerTool(
    "dna_run_status",
    { description: "Shows how far the latest workflow has come.", annotations: READS },
    () => reply(() => readRunStatus(root())),
  );

  server.registerTool(
    "dna_run_abort",
    { description: "Gives the running workflow up. Its files stay as they are." },
    () => reply(async () => ({ findings: [], run: { workflow: await abortRun(root()), status: "aborted" } })),
  );
}
