import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECKOUT, expectRefusal, installed, lines, region, RULES, Sandbox } from "../support/sandbox.js";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const starts = (text) => text.match(/^<!-- anamnesis:region id=\S+/gm);

describe("files as people save them", () => {
  test("a file converted to CRLF keeps one region, all CRLF", () => {
    const project = installed();
    for (const [path, text] of Object.entries(project.snapshot())) project.write(path, crlf(text));
    const converted = project.snapshot({ all: true });
    project.ok("check");
    project.ok("update --apply");
    expect(project.snapshot({ all: true })).toEqual(converted);

    project.fragment("rules", RULES.replace("- five", "- 5"), { version: 2 });
    project.ok("update --apply");
    expect(project.read("AGENTS.md")).toBe(
      crlf(`# Team notes\n\n${region("rules", RULES.replace("- five", "- 5"), "rules@2")}`),
    );
    expect(project.read("Agentfile")).not.toMatch(/[^\r]\n/);
  });

  test("a fragment with a BOM, CRLF and no final newline renders like a clean one", () => {
    const [clean, messy] = [installed(), installed()];
    messy.write(".anamnesis/fragments/rules/text.md", `\uFEFF${crlf(RULES).trimEnd()}`);
    messy.ok("update --apply");
    expect(messy.snapshot()["AGENTS.md"]).toBe(clean.snapshot()["AGENTS.md"]);
    expect(messy.lock()).toEqual(clean.lock());
  });

  test("a hard break is no drift, and survives an update of the very next line", () => {
    const project = installed();
    project.edit("AGENTS.md", "- two\n", "- two  \n");
    project.ok("check --strict");
    project.fragment("rules", RULES.replace("- three", "- 3"));
    expect(project.json("update --apply").actions).toEqual({ "AGENTS.md#rules": "update" });
    expect(project.read("AGENTS.md")).toContain("- two  \n- 3\n");
  });

  test("Prettier and the bundled fragments agree", () => {
    const project = new Sandbox();
    project.ok("init --tools all --trust");
    project.ok(["add", "--trust", ...fs.readdirSync(join(CHECKOUT, "fragments"))]);
    const before = project.snapshot();
    expect(
      project.spawn(process.execPath, [join(CHECKOUT, "node_modules/prettier/bin/prettier.cjs"), "--write", "."])
        .status,
    ).toBe(0);
    expect(project.read("AGENTS.md")).toEqual(before["AGENTS.md"]);
    expect(project.read("CLAUDE.md")).toEqual(before["CLAUDE.md"]);
    project.ok("check --strict");
    expect(project.json("update --apply").backup).toBeUndefined();
    project.ok("undo");
  });

  test("a file keeps its mode", () => {
    const project = installed();
    fs.chmodSync(project.path("AGENTS.md"), 0o640);
    project.fragment("rules", "New\n");
    project.ok("update --apply");
    expect(fs.statSync(project.path("AGENTS.md")).mode & 0o777).toBe(0o640);
  });

  test("another locale and time zone give the same bytes", () => {
    const snapshots = [{}, { LC_ALL: "tr_TR.UTF-8", TZ: "Pacific/Kiritimati" }].map((env) => {
      const project = new Sandbox();
      for (const id of ["I", "a", "Z"]) project.fragment(id, `${id}\n`);
      project.ok("init", { env });
      project.ok("add Z I a", { env });
      return project.snapshot();
    });
    expect(snapshots[1]).toEqual(snapshots[0]);
  });
});

describe("markers", () => {
  test("a lost end marker never pairs with a later one", () => {
    const project = installed();
    project.ok("add k8s");
    project.edit("AGENTS.md", "<!-- /anamnesis:region -->\n", "My own line\n");
    project.fragment("rules", "New\n");
    expectRefusal(project, "update --apply", { code: "broken-markers", file: "AGENTS.md", line: 3 });
    expectRefusal(project, "check", { code: "broken-markers", file: "AGENTS.md", line: 3 }, 1);
  });

  test("a marker in a sentence or a fence is plain text", () => {
    const prose = lines(
      "Regions end with <!-- /anamnesis:region --> on a line.",
      "",
      "```md",
      region("rules", "Example\n").trim(),
      "```",
    );
    expect(installed({ "AGENTS.md": prose }).read("AGENTS.md")).toBe(`${prose}\n${region("rules", RULES)}`);
  });

  test("a fence left open above a region is named, and the region is not added again", () => {
    const project = installed();
    project.edit("AGENTS.md", "# Team notes\n", "# Team notes\n```sh\n");
    const { findings } = expectRefusal(project, "update --apply", { code: "broken-markers", line: 4 });
    expect(findings[0].hint).toContain("line 2");
  });

  test("a fragment whose text holds a marker is refused", () => {
    const project = installed();
    project.fragment("rules", lines("", "Text", "<!-- /anamnesis:region -->"));
    expectRefusal(project, "update --apply", {
      code: "body-invalid",
      file: ".anamnesis/fragments/rules/text.md",
      line: 3,
    });
  });
});

describe("links", () => {
  test.each([
    ["CLAUDE.md", "AGENTS.md"],
    ["AGENTS.md", "CLAUDE.md"],
  ])("%s linked to %s is one host with no self-import", (link, target) => {
    const project = new Sandbox({ [target]: "# Notes\n" });
    project.link(link, target);
    project.ok("init");
    expect(project.snapshot()[link]).toBe(`-> ${target}`);
    expect(starts(project.read(target))).toHaveLength(2);
    expect(project.read(target)).not.toMatch(/^@/m);
    expect(
      Object.values(project.lock().units).flatMap(({ host, file }) => (host === "markdown" ? [file] : [])),
    ).toEqual([target, target]);
    project.edit(link, "Managed instructions", "Edited");
    expect(project.json(["keep", `${link}#anamnesis-base`]).actions).toEqual({ [`${target}#anamnesis-base`]: "keep" });
  });

  test("a link checked out as a text stub is never appended to", () => {
    const [linked, stubbed] = [
      new Sandbox({ "AGENTS.md": "# Notes\n" }),
      new Sandbox({ "AGENTS.md": "# Notes\n", "CLAUDE.md": "AGENTS.md" }),
    ];
    linked.link("CLAUDE.md", "AGENTS.md");
    for (const project of [linked, stubbed]) project.ok("init");
    expect(stubbed.snapshot()).toEqual({ ...linked.snapshot(), "CLAUDE.md": "AGENTS.md" });
  });

  test("a host that is moved behind a link keeps its base", () => {
    const project = installed();
    project.write("docs/agents.md", project.read("AGENTS.md").replace("- one", "- mine"));
    project.remove("AGENTS.md");
    project.link("AGENTS.md", "docs/agents.md");
    project.fragment("rules", RULES.replace("- five", "- 5"));
    expect(project.json("update --apply").actions).toEqual({ "docs/agents.md#rules": "merge" });
    expect(project.exists(".anamnesis/base/AGENTS.md.base")).toBe(false);
  });

  test("the user's own import is not repeated", () => {
    const project = new Sandbox({ "CLAUDE.md": "See @./AGENTS.md\n" });
    project.ok("init");
    expect(project.read("CLAUDE.md").match(/@(?:\.\/)?AGENTS/g)).toHaveLength(1);
  });

  test("an import that is only quoted does not count", () => {
    const project = new Sandbox({ "CLAUDE.md": "Write ` @AGENTS.md ` there.\n\n<!--\n@AGENTS.md\n-->\n" });
    project.ok("init");
    expect(project.read("CLAUDE.md")).toMatch(/-->\n\n@AGENTS\.md\n/);
  });
});

describe("a host that git ignores", () => {
  test("is each person's own, and check never sees it", () => {
    const project = installed({ ".gitignore": "CLAUDE.md\n" }, { tools: ["claude-code"] });
    expect(Object.keys(project.lock().units)).toEqual(["AGENTS.md#rules"]);
    expect(project.exists(".anamnesis/state/base/CLAUDE.md.base")).toBe(true);
    project.edit("CLAUDE.md", "read that file first", "read it");
    project.ok("check --strict");
    expect(project.json("diff").diffs).toHaveLength(1);

    project.commit();
    project.git("clean", "-fdx");
    project.ok("check");
    project.ok("update --apply");
    expect(project.exists("CLAUDE.md")).toBe(true);
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("is shared once it is tracked", () => {
    const project = installed({ ".gitignore": "CLAUDE.md\n" }, { tools: ["claude-code"] });
    project.git("add", "--force", "CLAUDE.md");
    project.ok("update --apply");
    expect(Object.keys(project.lock().units)).toHaveLength(2);
    expect(project.exists(".anamnesis/state/manifest.lock.json")).toBe(false);
  });

  test("the lock and the bases are committed even where patterns would ignore them", () => {
    const project = installed({ ".gitignore": "*.json\nbase/\n*.base\n" });
    project.commit();
    expect(project.git("ls-files", ".anamnesis")).toMatch(/base\/AGENTS\.md\.base[^]*manifest\.lock\.json/);
    expect(project.git("ls-files", ".anamnesis/backups", ".anamnesis/state")).toBe("");
  });
});

describe("whole files", () => {
  function withOntology(text) {
    const project = new Sandbox();
    const capabilities = [
      { type: "ontology", source: "text.md" },
      { type: "task_harness", name: "review", source: "text.md", lifecycle: "reusable" },
    ];
    const publish = (next) => project.fragment("map", next, { capabilities });
    publish(text);
    project.agentfile(["map"]);
    project.ok("update --apply");
    return { project, publish };
  }

  test("merge by line, and are released or removed with their fragment", () => {
    const text = lines("a: 1", "b: 2", "c: 3", "d: 4");
    const { project, publish } = withOntology(text);
    project.edit(".anamnesis/ontology/map.yaml", "a: 1", "a: mine");
    publish(text.replace("d: 4", "d: new"));
    project.ok("update --apply");
    expect(project.read(".anamnesis/ontology/map.yaml")).toBe(lines("a: mine", "b: 2", "c: 3", "d: new"));
    expect(project.json("remove map").actions).toEqual({
      ".anamnesis/ontology/map.yaml": "release",
      ".anamnesis/task-harnesses/review.yaml": "remove",
    });
    expect(project.exists(".anamnesis/ontology/map.yaml")).toBe(true);
    expect(project.exists(".anamnesis/task-harnesses")).toBe(false);
  });
});
