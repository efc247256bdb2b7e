import { HOST_BYTES, refuseOverLimit } from "../io/tree/limits.js";

/** All of standard input. It refuses more than a managed file may hold, without waiting for the rest. */
export async function standardInput(): Promise<string> {
  let [text, size] = ["", 0];
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    refuseOverLimit("standard input", (size += Buffer.byteLength(String(chunk))), HOST_BYTES);
    text += String(chunk);
  }
  return text;
}
