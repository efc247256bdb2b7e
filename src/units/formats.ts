import { jsonHost, tomlHost } from "./entries.js";
import type { Host, HostKind } from "./format.js";
import { markdownHost } from "./markdown.js";
import { wholeFileHost } from "./whole-file.js";

export const HOSTS: Readonly<Record<HostKind, Host>> = {
  markdown: markdownHost,
  file: wholeFileHost,
  json: jsonHost,
  toml: tomlHost,
};

export const holdsEntries = (kind: HostKind): boolean => kind === "json" || kind === "toml";
