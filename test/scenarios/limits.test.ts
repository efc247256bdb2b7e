import { expect, test } from "vitest";
import { PAST_LIMITS, SMALL_HEAP, writeFiles } from "../support/limits.js";
import { Sandbox } from "../support/sandbox.js";

test.each(PAST_LIMITS)("$name is refused under a 256 MB heap", ({ says, files, args, input }) => {
  const project = new Sandbox({}, { git: false });
  writeFiles(project.root, files());
  const { status, output } = project.run(args, { env: SMALL_HEAP, input: input?.() });
  expect(output).toContain(says);
  expect(status).toEqual({ hook: 0, validate: 1, update: 2, dna: 2 }[args.split(" ")[0]]);
  expect(project.exists(".anamnesis/backups")).toBe(false);
});
