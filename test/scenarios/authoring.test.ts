import { expect, test } from "vitest";
import { Remote } from "../support/remote.js";
import { CHECKOUT, expectRefusal, installed, RULES, Sandbox } from "../support/sandbox.js";

test("library new writes a fragment that passes, in a library or in a project", () => {
  const library = new Sandbox();
  library.ok("library new 123");
  library.commit();
  expect(library.json("library check")).toMatchObject({ status: 0, codes: [], fragments: ["123"] });
  expectRefusal(library, "library new 123", { code: "fragment-exists" });
  expectRefusal(library, "library new ../a", { code: "usage" });

  const project = installed();
  expect(project.json("library new team").files).toContain(".anamnesis/fragments/team/fragment.yaml");
  project.ok("add team");
  expect(project.json("library check")).toMatchObject({ status: 0, fragments: ["rules", "team"] });
});

test("library check reports each broken fragment, for whichever client it is", () => {
  const library = new Remote();
  const put = (id, text, manifest) => library.fragment(id, text, { at: `fragments/${id}`, ...manifest });
  put("sound", "{{ params.team }}\n", { params: { properties: { team: { type: "string" } }, required: ["team"] } });
  put("fence", "```\n");
  put("typo", "{{ params.taem }}\n");
  put("default", "", { params: { properties: { size: { type: "integer", default: "big" } } } });
  put("needy", "", { requires: [{ id: "rules", min_version: 5 }] });
  put("narrow", "", {
    capabilities: [{ type: "subagent", name: "a", source: "gone.md", adapters_supported: ["opencode"] }],
  });
  put("archive", "", { version: 3 });
  library.fragment("archive", "", { at: "fragments/archive/.versions/2" });
  library.write("fragments/misnamed/fragment.yml", "");
  const { status, findings } = library.json("library check");
  expect(status).toBe(1);
  expect(Object.fromEntries(findings.map(({ file, code }) => [file.split("/")[1], code]))).toEqual({
    fence: "body-invalid",
    typo: "param-missing",
    default: "schema-type-mismatch",
    needy: "fragment-requires",
    narrow: "source-missing",
    archive: "pinned-archive-mismatch",
    misnamed: "library-invalid",
  });
  expectRefusal(new Sandbox(), "library check", { code: "library-invalid" });
});

test("library check catches a change without a new version, committed or not", () => {
  const library = new Remote();
  const codes = (...more) => library.json(["library", "check", ...more]).codes;
  library.write("fragments/rules/text.md", RULES.replaceAll("\n", "\r\n"));
  expect(codes()).toEqual([]);
  library.write("fragments/rules/text.md", "Other.\n");
  expect(codes()).toEqual(["version-not-bumped"]);
  library.commit();
  library.release("unrelated", "");
  expect(codes()).toEqual(["version-not-bumped"]);

  library.git("switch", "--quiet", "--create", "work");
  library.release("rules", "A draft.\n", { version: 2 });
  library.release("rules", "The result.\n", { version: 2 });
  expect(codes()).toEqual(["version-not-bumped"]);
  expect(codes("--base", "main")).toEqual([]);
  library.git("switch", "--quiet", "main");
  library.git("merge", "--quiet", "--no-ff", "--no-edit", "work");
  expect(codes()).toEqual([]);
  library.edit("fragments/rules/fragment.yaml", "version: 2", "version: 1");
  expect(codes()).toEqual(["version-not-bumped"]);
});

test("the bundled library renders for every client", () => {
  const { findings, fragments } = new Sandbox().json(["library", "check", CHECKOUT]);
  expect(findings.filter(({ code }) => !/^(?:version-not-bumped|history-shallow|git-missing)$/.test(code))).toEqual([]);
  expect(fragments).toContain("base");
});
