import { posix } from "node:path";
import type { Client, Servers } from "../../clients/client.js";
import { readServer, refuseSecrets } from "../../engine/capabilities/server.js";
import { didYouMean } from "../../findings/wording.js";
import { isRecord, toPointer, valueAt } from "../../io/documents/values.js";
import { pickEntryFormat } from "../../units/entries.js";
import { refusePromotion, toCapabilityName, type Part } from "./part.js";

/** The MCP servers in a client's file: all of them, or the one called `wanted`. */
export function gatherServers(client: Client, servers: Servers, saved: string, wanted?: string): Part[] {
  const path = servers.file;
  const document = pickEntryFormat(path).document(saved, path);
  const table = valueAt(document.value, [servers.table]);
  const entries = Object.entries(isRecord(table) ? table : {});
  const chosen = entries.filter(
    ([name]) => wanted === undefined || [name, `${servers.table}/${name}`].includes(wanted),
  );
  if (wanted !== undefined && chosen.length === 0) {
    const names = entries.map(([name]) => name);
    const hint = didYouMean(posix.basename(wanted), names) ?? "Give the file alone to promote all of its servers.";
    refusePromotion(path, `There is no server ${wanted} in this file.`, hint);
  }

  return chosen.map(([name, entry]): Part => {
    const key = toPointer([servers.table, name]).slice(1);
    const server = readServer(toCapabilityName(name, path), servers, entry);
    if (!server.command && !server.url)
      refusePromotion(path, `The server ${name} has neither a command nor a url.`, "Correct it first.");
    refuseSecrets(server, (at) => document.locate([servers.table, name, ...at]));
    return {
      from: `${path}#${key}`,
      scope: ".",
      capabilities: [{ type: "mcp_server", ...server, args: server.args && [...server.args] }],
      files: [],
      originals: [{ kind: "entry", file: path, key, client }],
    };
  });
}
