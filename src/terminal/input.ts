import { MANAGED_FILE_BYTES, refuseOverLimit } from "../io/tree/limits.js";

/** All of standard input. It refuses more than a managed file may hold, without waiting for the rest. */
export async function standardInput(): Promise<string> {
  let text = "";
  let size = 0;
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    refuseOverLimit("standard input", (size += Buffer.byteLength(String(chunk))), MANAGED_FILE_BYTES);
    text += String(chunk);
  }
  return text;
}
