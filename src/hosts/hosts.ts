import type { Host, HostKind } from "./host.js";
import { markdownHost } from "./markdown.js";
import { wholeFileHost } from "./whole-file.js";

export const HOSTS: Readonly<Record<HostKind, Host>> = { markdown: markdownHost, file: wholeFileHost };
