import fs from "node:fs";
import { delimiter, join, posix } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { CODES } from "../../src/findings/codes.js";
import { BINDINGS, LAYER } from "../support/dna.js";
import { exampleIn, examplesIn, PAGES, textOf } from "../support/docs.js";
import { helpPages } from "../support/help.js";
import { Remote } from "../support/remote.js";
import { CHECKOUT, hooked, installed, RULES, Sandbox } from "../support/sandbox.js";
import { named, written } from "../support/schemas.js";

/** Runs a block in Bash, which stops at the first failure. `editor` is the command that stands in for a person. */
function runBlock(project, block, editor = "false") {
  const env = { PATH: project.bin() + delimiter + process.env.PATH, EDITOR: editor };
  const { status, output } = project.spawn("bash", ["--norc", "-ex", "-c", block], { env });
  expect(status, output).toBe(0);
  return output;
}

const commandBlocks = (page) => examplesIn(page, "sh").filter((block) => /^anamnesis /m.test(block));

/** For each page, a project that is ready for its blocks, and what they should have done. */
const WALKS = {
  "README.md"([use]) {
    const project = new Sandbox({ "AGENTS.md": "# Notes\n" });
    project.write("../edit.sed", "s/^## /## Our /");
    expect(runBlock(project, use, "sed -i.old -f ../edit.sed")).toContain("No drift");
    expect(project.read("AGENTS.md")).toMatch(/^# Notes\n[^]*## Our /);
    expect(project.json("check").codes).toEqual(["edited"]);
  },
  "docs/guides/branches.md"([heal]) {
    const project = hooked();
    const branch = (name) => {
      project.git("switch", "--quiet", "--create", name, "main");
      project.edit("AGENTS.md", "- two", `- ${name}`);
      project.ok("keep");
      project.commit();
    };
    ["left", "right"].forEach(branch);
    expect(project.spawn("git", ["merge", "left"]).status).toBe(1);
    project.write("../edit.sed", "/^[<|=>]\\{7\\}/d");
    runBlock(project, heal.replace("--fix", "--fix || true"), "sed -i.old -f ../edit.sed");
    expect([project.read("AGENTS.md"), project.run("check").status]).toEqual([
      expect.stringContaining("- right\n- two\n- left\n"),
      0,
    ]);
  },
  "docs/contracts/deepschema.md"([review]) {
    const project = installed({
      [named("services")]: exampleIn("docs/contracts/deepschema.md", "yaml"),
      [named("services", "service.schema.json")]: "{}",
    });
    project.commit();
    project.write("services/api/service.yaml", "owner: payments\n");
    expect(written(project, "services/api/service.yaml").context).toContain("README.md");
    runBlock(project, review.replace("--pass ID", `--pass ${project.json("review").reviews[0].id}`));
    expect(project.exists(".agents/skills/review/SKILL.md")).toBe(true);
  },
  "docs/policy/overview.md"([start, levels]) {
    const project = installed();
    expect(runBlock(project, start)).toContain("force_push");
    project.write(LAYER, exampleIn("docs/policy/overview.md", "yaml"));
    project.write(BINDINGS, exampleIn("docs/policy/enforcement.md", "yaml"));
    runBlock(project, levels);
    expect(project.json("validate").codes).toEqual([]);
    expect(project.json("dna compile").ir.genes).toContainEqual(
      expect.objectContaining({ name: "care", level: expect.closeTo(3) }),
    );
  },
  "docs/guides/hooks-and-ci.md"([setUp]) {
    const project = installed();
    expect(runBlock(project, setUp)).toContain("pre-commit");
    expect(project.exists(".git/hooks/pre-commit")).toBe(false);
    const { run } = parse(exampleIn("docs/guides/hooks-and-ci.md", "yaml")).jobs.drift.steps.at(-1);
    project.link("node_modules/.bin", project.bin());
    project.edit("AGENTS.md", "- one", "- mine");
    expect(runBlock(project, `! ${run}`)).toContain("::error file=AGENTS.md");
  },
  "docs/guides/share-a-library.md"([use, write]) {
    const [project, remote] = [installed(), new Remote()];
    remote.git("update-ref", "refs/remotes/origin/main", "HEAD");
    runBlock(remote, write);
    remote.git("branch", "stable", remote.commit());
    project.git("config", "--global", `url.${remote.url}.insteadOf`, "git@example.com:org/agent-rules.git");
    runBlock(project, use);
    expect(project.json("library list").libraries).toMatchObject([{ ref: "stable", fragments: ["security"] }]);
  },
  "docs/guides/adopt.md"([promote]) {
    const project = new Sandbox({ ".claude/commands/ship.md": "Ship it.\n" });
    runBlock(project, promote);
    expect(project.read(".agents/skills/ship/SKILL.md")).toContain("Ship it.");
  },
  "docs/guides/takeover.md"([takeOver]) {
    const project = new Sandbox({ ".anamnesis/manifest.json": '{ "version": 1, "regions": [], "files": [] }' });
    project.agentfile(["prisma"]);
    runBlock(project, takeOver);
    project.ok("check");
  },
  "docs/contracts/validating.md"([validate]) {
    const project = installed({ "docs/a.md": RULES, "a.yaml": "", ".deepschema.a.yaml.yml": "summary: A\n" });
    const [brief] = project.json("new feature-brief login").files;
    project.write("x.json", project.read(brief));
    runBlock(project, validate);
    expect(project.ok("validate plans --json")).toContain("search");
  },
  "docs/policy/workflows.md"([run]) {
    const project = new Sandbox({ Makefile: "test:\n\ttrue\n" });
    project.commit();
    expect(runBlock(project, run)).toContain("> No test for an empty query");
  },
};

test.each(PAGES.filter((page) => commandBlocks(page).length > 0))("the commands of %s run", (page) => {
  expect(Object.keys(WALKS)).toContain(page);
  WALKS[page](commandBlocks(page));
});

test("the example fragment renders", () => {
  const project = installed({
    ".anamnesis/fragments/deploy/fragment.yaml":
      exampleIn("docs/reference/fragment-yaml.md", "yaml") + exampleIn("docs/reference/fragment-yaml.md", "yaml", 1),
    ".anamnesis/fragments/deploy/text.md": exampleIn("docs/reference/fragment-yaml.md", "md"),
  });
  project.ok("add deploy");
  expect(project.read("AGENTS.md")).toContain("demo deploys on every push to `main`");
});

test("the example Agentfiles work", () => {
  const [whole, scopes] = examplesIn("docs/reference/agentfile.md", "yaml").map((text) => parse(text));
  const project = new Sandbox({ Agentfile: stringify({ ...whole, ...scopes }), "apps/api/README.md": "" });
  project.ok("update --apply");
  expect(project.read("AGENTS.md")).toContain("db/schema.prisma");
  expect(project.read("apps/api/AGENTS.md")).toContain("id=nestjs");
  project.write("Agentfile", stringify({ ...whole, version: 2 }) + exampleIn("docs/guides/share-a-library.md", "yaml"));
  expect(project.json("validate Agentfile")).toMatchObject({ status: 0, codes: [] });
});

test.each(PAGES)("each link of %s leads somewhere", (page) => {
  const anchorsOf = (file) =>
    Array.from(textOf(file).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = Array.from(textOf(page).matchAll(/\]\(([^)]+)\)/g), ([, link]) => link).filter((link) => {
    const [path, anchor] = link.split("#");
    const file = path ? posix.join(posix.dirname(page), path) : page;
    return !fs.existsSync(join(CHECKOUT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  const listed = Array.from(textOf("README.md").matchAll(/^\| \[.*?\]\((.*?)\)/gm), ([, page]) => page);
  expect(["README.md", ...listed].toSorted()).toEqual(PAGES.toSorted());
});

test("each finding code is documented once", () => {
  const documented = Array.from(
    textOf("docs/reference/findings.md").matchAll(/^\| `([a-z0-9-]+)` /gm),
    ([, code]) => code,
  );
  expect(documented.toSorted()).toEqual(CODES.toSorted());
});

test("each command and option in --help is documented", () => {
  const words = helpPages(new Sandbox()).flatMap(({ name, text }) => [name, ...text.match(/--[a-z-]+/g)]);
  expect(words).toContain("dna run done");
  expect(words.filter((word) => word && !textOf("docs/reference/commands.md").includes(`\`${word}`))).toEqual([]);
});
