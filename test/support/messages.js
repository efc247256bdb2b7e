import fs from "node:fs";

export const writeMessage = (descriptor, message) => fs.writeFileSync(descriptor, `${JSON.stringify(message)}\n`);

/** Blocks until a whole line has come. Undefined once the other side is gone. */
export function readMessage(descriptor) {
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(65_536);
    const length = fs.readSync(descriptor, chunk);
    if (length === 0) return undefined;
    chunks.push(chunk.subarray(0, length));
  }
  return JSON.parse(String(Buffer.concat(chunks)));
}
