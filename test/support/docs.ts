import fs from "node:fs";
import { delimiter, join, sep } from "node:path";
import { CHECKOUT } from "./sandbox.js";

export const PAGES = [
  "README.md",
  ...fs
    .readdirSync(join(CHECKOUT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name.replaceAll(sep, "/")}`),
];

export const textOf = (page) => fs.readFileSync(join(CHECKOUT, page), "utf8");

/** A code block: its language, the file that its opening line may name as `file=PATH`, and its text. */
const BLOCK = /^```(\w+)(?: file=(\S+))?\n([^]*?)^```$/gm;

/** The code blocks of a page that are in one language. */
export const examplesIn = (page, language) =>
  Array.from(textOf(page).matchAll(BLOCK)).flatMap(([, given, , code]) => (given === language ? [code] : []));

export const exampleIn = (page, language, index = 0) => examplesIn(page, language)[index];

/** Runs a script in Bash, with the built command on PATH. Standard error is mixed in, as in a terminal. */
export function runInShell(project, script, { cwd, env } = {}) {
  const PATH = project.bin() + delimiter + process.env.PATH;
  return project.spawn("bash", ["--norc", "-c", `exec 2>&1\n${script}`], { cwd, env: { PATH, ...env } });
}

/** Takes out what differs from one run to the next, and the spaces at the ends of lines. */
const mask = (output) =>
  output
    .replace(/\d{4}-\d\d-\d\dT[\d-]+Z/g, "<time>")
    .replace(/\b\d{4}-\d\d-\d\d\b/g, "<date>")
    .replace(/\b[0-9a-f]{7,40}\b/g, "<commit>")
    .replace(/ +$/gm, "");

/** The text before (`-`) or after (`+`) the change in a `diff` block. */
const sideOf = (diff, sign) =>
  diff
    .split(/(?<=\n)/)
    .filter((line) => line.startsWith(sign) || !/^[-+]/.test(line))
    .map((line) => line.replace(/^[-+ ]/, ""))
    .join("");

/**
 * Does in `project` what a reader of the page would do, and gives the page with the output that really came.
 *
 * A block with `file=PATH` is written to that file or, if it is a `diff`, applied to it. In a `console` block, each line
 * that starts with `$ ` is run. `before` maps a command to what happens elsewhere first, such as a push to a library.
 */
export function replay(page, project, before = {}) {
  let cwd = ".";
  let lastStatus = 0;

  function run(command) {
    before[command]?.();
    // The first statement lets a page show an exit code with `echo $?`.
    const { status, output } = runInShell(project, `(exit ${lastStatus}); ${command}`, { cwd });
    lastStatus = status;
    if (command.startsWith("cd ")) cwd = join(cwd, command.slice("cd ".length));
    return `$ ${command}\n${mask(output)}`;
  }

  return textOf(page).replace(BLOCK, (block, language, file, code) => {
    if (language === "console") {
      const transcript = Array.from(code.matchAll(/^\$ (.*)/gm), ([, command]) => run(command));
      return `\`\`\`console\n${transcript.join("")}\`\`\``;
    }
    if (file && language === "diff") project.edit(join(cwd, file), sideOf(code, "-"), sideOf(code, "+"));
    else if (file) project.write(join(cwd, file), code);
    return block;
  });
}
