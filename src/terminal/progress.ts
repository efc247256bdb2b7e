import type { Progress } from "../io/git/remote.js";
import { toPrintable } from "./printable.js";

let isShowing = false;

/** Takes a passing line away, so that the next output starts on a clean one. */
export function clearProgress(): void {
  if (isShowing) process.stderr.write("\r\u001b[K");
  isShowing = false;
}

/** On standard error. A passing line is shown only in a terminal, where the next one can replace it. */
export const showProgress: Progress = (line, isPassing) => {
  const { stderr } = process;
  clearProgress();
  isShowing = isPassing === true && stderr.isTTY;
  if (isShowing) stderr.write(toPrintable(line).slice(0, stderr.columns - 1));
  else if (!isPassing) stderr.write(`${toPrintable(line)}\n`);
};
