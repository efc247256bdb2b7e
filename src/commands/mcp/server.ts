import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { VERSION } from "../../io/tree/installation.js";
import { addContractTools } from "./contract-tools.js";
import type { McpOptions } from "./reply.js";
import { addWorkflowTools } from "./workflow-tools.js";

/** Serves the project at `options.projectRoot` until standard input ends. Each call reads the files anew. */
export function serve(options: McpOptions): void {
  serveStdio(() => {
    const server = new McpServer({ name: "anamnesis", version: VERSION });
    addContractTools(server, options);
    addWorkflowTools(server, options);
    return server;
  });
}
