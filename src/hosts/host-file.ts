import { decode, isText, textOrSummary } from "../documents/text.js";
import type { Found, HostKind } from "./host.js";
import { HOSTS } from "./hosts.js";

export interface HostFile {
  readonly kind: HostKind;
  /** As saved. Undefined if there is no file. */
  readonly text: string | undefined;
  readonly units: ReadonlyMap<string, Found>;
}

export function hostFile(
  kind: HostKind,
  file: string,
  bytes: Buffer | undefined,
  expected?: readonly string[],
): HostFile {
  if (kind === "file" && bytes && !isText(bytes)) {
    const text = textOrSummary(bytes);
    return { kind, text, units: new Map([["", { text, bytes, line: 1 }]]) };
  }
  const text = bytes && decode(bytes, file);
  return { kind, text, units: text === undefined ? new Map() : HOSTS[kind].read(text, file, expected) };
}
