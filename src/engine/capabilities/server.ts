import type { Client, IsWritten, Output, Server } from "../../clients/client.js";
import { withUsualReferences } from "../../clients/environment.js";
import type { Place } from "../../findings/finding.js";
import { refuse } from "../../findings/refusal.js";
import { formatPath } from "../../io/documents/pointers.js";
import { mapValues, type Path } from "../../io/documents/values.js";
import { secretIn } from "./secrets.js";

/** Refuses a literal credential, without repeating it. `placeOf` locates a part of the server. */
export function refuseSecrets(server: Server, placeOf: (path: Path) => Place): void {
  const path = secretIn(server);
  if (!path) return;
  refuse(
    "secret-literal",
    `\`${formatPath(path)}\` of the server ${server.name} looks like a secret, which would be committed.`,
    {
      ...placeOf(path),
      hint: "Put it in an environment variable, and write ${NAME} in its place.",
    },
  );
}

/** The server with each of its values changed, and with its references in one syntax. */
export function serverWith({ name, command, args, env, url, headers }: Server, fill: (text: string) => string): Server {
  const value = (text: string) => withUsualReferences(fill(text));
  return {
    name,
    ...(command !== undefined && { command: value(command) }),
    ...(args?.length && { args: args.map(value) }),
    ...(env && Object.keys(env).length > 0 && { env: mapValues(env, value) }),
    ...(url !== undefined && { url: value(url) }),
    ...(headers && Object.keys(headers).length > 0 && { headers: mapValues(headers, value) }),
  };
}

export const serverOutputs = (
  { title, servers }: Client,
  { timeout, ...server }: Server,
  written: IsWritten,
): Output[] =>
  servers.flatMap((place): Output[] => {
    if (place.alsoReads !== undefined && written(place.alsoReads)) return [];
    const value = place.write(server);
    if (typeof value === "string")
      return [{ note: `${title} does not get the server ${server.name}: ${value}.`, isLeftOut: true }];
    const dropsDefault = JSON.stringify(server).includes(":-") && !JSON.stringify(value).includes(":-");
    return [
      {
        file: place.file,
        key: `${place.table}/${server.name}`,
        value: { ...value, ...(timeout && place.timeout?.(timeout)) },
      },
      ...(timeout && !place.timeout
        ? [{ note: `${title} has no connection timeout for one server, so that is left out.` }]
        : []),
      ...(dropsDefault ? [{ note: `${title} has no default for a variable, so there it has to be set.` }] : []),
    ];
  });
