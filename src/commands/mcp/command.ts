import { findContractRoot } from "../../contracts/layout.js";
import { resolveStartFolder } from "../../engine/project.js";
import { runCommands, type Definition, type GlobalOptions } from "../define.js";
import type { McpOptions } from "./reply.js";

export const defineMcp: Definition = (program, define) =>
  define<GlobalOptions & Pick<McpOptions, "runCommands">>(
    program
      .command("mcp")
      .description("serve validation, reviews, workflows and status to an agent, over standard input and output")
      .addOption(runCommands()),
    async (_args, { io, library, runCommands: runs, ...flags }) => {
      const projectRoot = findContractRoot(resolveStartFolder(flags));
      (await io.loadBundle("mcp")).serve({ projectRoot, library, runCommands: runs });
      return undefined;
    },
  );
