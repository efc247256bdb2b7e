import { setTimeout as sleep } from "node:timers/promises";
import pty from "@lydell/node-pty";
import xterm from "@xterm/headless";

const PATIENCE_MS = 20_000;
const [FRAME_START, FRAME_END] = ["\u001b[?2026h", "\u001b[?2026l"];

/** A program in a real pseudo-terminal, with a terminal emulator that shows what a person would see. */
export class Terminal {
  /** Every byte that the program has sent. */
  raw = "";
  exit;

  constructor(program, args, { cwd, env, columns = 80, rows = 24 }) {
    this.emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
    this.process = pty.spawn(program, args, { cwd, env: { TERM: "xterm-256color", ...env }, cols: columns, rows });
    let pending = "";
    this.process.onData((data) => {
      this.raw += data;
      pending += data;
      // A frame can arrive in pieces, and is shown only once it is whole.
      const start = pending.lastIndexOf(FRAME_START);
      const shown = start > pending.lastIndexOf(FRAME_END) ? start : pending.length;
      this.emulator.write(pending.slice(0, shown));
      pending = pending.slice(shown);
    });
    this.process.onExit((exit) => this.emulator.write("", () => (this.exit = exit)));
  }

  get lines() {
    const buffer = this.emulator.buffer.active;
    return Array.from({ length: buffer.length }, (_line, index) => buffer.getLine(index).translateToString(true));
  }

  get text() {
    return this.lines.join("\n");
  }

  async until(isReady, what) {
    for (const start = Date.now(); !isReady(); await sleep(20)) {
      if (Date.now() - start > PATIENCE_MS) throw new Error(`Waited in vain for ${what}:\n${this.text}`);
    }
  }

  /** Waits until the screen shows `expected`, a string or a pattern. */
  shows(expected) {
    return this.until(
      () => (typeof expected === "string" ? this.text.includes(expected) : expected.test(this.text)),
      expected,
    );
  }

  async type(keys, expected) {
    this.process.write(keys);
    if (expected) await this.shows(expected);
  }

  resize(columns, rows) {
    this.emulator.resize(columns, rows);
    this.process.resize(columns, rows);
  }

  /** Waits for the program to end, and gives its exit code. */
  async ended() {
    await this.until(() => this.exit, "the program to end");
    return this.exit.exitCode;
  }

  close() {
    if (!this.exit) this.process.kill("SIGKILL");
  }
}
