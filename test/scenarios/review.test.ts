import { describe, expect, test } from "vitest";
import { expectRefusal, installed, WITHOUT_GIT } from "../support/sandbox.js";
import { named, withFiles } from "../support/schemas.js";

const DOCS = {
  summary: "SUMMARY",
  instructions: "BACKGROUND",
  matchers: ["**/*.md"],
  requirements: { short: "It MUST be short." },
};

const documented = (manifest = {}, files = {}) =>
  withFiles({ [named("docs")]: { ...DOCS, ...manifest }, "a.md": "Text\n", ...files });
const promptOf = (project, file = "a.md") => project.json(["review", file]).reviews[0].prompt;
const filesOf = ({ reviews }) => reviews.map(({ file }) => file);

describe("a rule", () => {
  test("comes from each schema with requirements, under the schema's name, for one file at a time", () => {
    const project = documented(
      {},
      { [named("bare")]: { matchers: ["*"] }, "d/.deepschema.b.md.yml": DOCS, "d/b.md": "" },
    );
    const { reviews, rules } = project.json("review a.md d");
    expect(rules.filter(({ schema }) => !schema.startsWith("/"))).toMatchObject([
      { name: "docs DeepSchema Compliance", strategy: "individual", patterns: ["**/*.md"] },
      { name: "b.md DeepSchema Compliance", strategy: "individual", patterns: ["d/b.md"] },
    ]);
    expect(reviews.filter(({ file }) => file.endsWith(".md")).map(({ id }) => id.slice(0, -14))).toEqual([
      "docs-DeepSchema-Compliance--a.md",
      "docs-DeepSchema-Compliance--d-b.md",
      "b.md-DeepSchema-Compliance--d-b.md",
    ]);
  });

  test("of a named schema gives its summary, instructions and requirements", () => {
    expect(promptOf(documented())).toMatch(/SUMMARY[^]*BACKGROUND[^]*\*\*short\*\*: It MUST be short/);
  });

  test("of an anonymous schema gives only its requirements", () => {
    const prompt = promptOf(withFiles({ ".deepschema.a.md.yml": DOCS, "a.md": "" }));
    expect(prompt.includes("It MUST be short")).toBe(true);
    expect(/SUMMARY|BACKGROUND/.test(prompt)).toBe(false);
  });

  test("says how each RFC 2119 word bears on the verdict", () => {
    expect(promptOf(documented())).toMatch(
      /Fail .* MUST.*\n.*Fail .* SHOULD .* easily be followed.*\n.*feedback without failing.*\n.*Ignore .* not applicable/,
    );
  });

  test("of the standard schema has a reviewer hold requirements to what files show and no program checks", () => {
    expect(promptOf(documented(), named("docs"))).toMatch(
      /MUST be one that a reviewer can decide by reading files[^]*MUST NOT repeat what/,
    );
  });
});

describe("a prompt", () => {
  const material = (...paths) => paths.map((path) => ({ path, description: `About ${path}` }));
  const headings = (prompt) => prompt.match(/(?<=^### `).*(?=`)/gm);

  test("inlines the file, the references from the schema's folder in their order, and then the JSON Schema", () => {
    const project = documented(
      { references: material("z.txt", "../../../guide.txt"), json_schema_path: "s.json" },
      { [named("docs", "z.txt")]: "LAST LETTER", "guide.txt": "GUIDE", [named("docs", "s.json")]: { title: "SHAPE" } },
    );
    const { prompt, promptFile } = project.json("review a.md").reviews[0];
    expect(headings(prompt)).toEqual(["a.md", "z.txt", "../../../guide.txt", "s.json"]);
    expect(prompt).toMatch(/Text[^]*About z.txt[^]*LAST LETTER[^]*GUIDE[^]*SHAPE/);
    expect(project.read(promptFile)).toEqual(prompt);
    expect(promptOf(project)).toEqual(prompt);
    expect(project.git("status", "--porcelain", ".anamnesis")).toBe("");
  });

  test("lists examples with their descriptions, and does not inline them", () => {
    const prompt = promptOf(documented({ examples: material("good.md") }, { [named("docs", "good.md")]: "EXEMPLARY" }));
    expect(prompt).toContain("`good.md` (at `.deepwork/schemas/docs/good.md`): About good.md");
    expect(prompt).not.toContain("EXEMPLARY");
  });

  test("is made without a reference that is missing or outside the project, which is reported", () => {
    const project = documented({}, { "../secret": "SECRET" });
    const references = material("gone.txt", "../../../../secret", project.path("../secret"));
    project.write(named("docs"), JSON.stringify({ ...DOCS, references }));
    const { reviews, findings } = project.json("review a.md");
    expect(findings.map(({ code, pointer }) => code + pointer)).toEqual(
      [0, 1, 2].map((n) => `reference-missing/references/${n}/path`),
    );
    expect(headings(reviews[0].prompt)).toEqual(["a.md"]);
  });

  test("skips a web address without complaint", () => {
    const { reviews, findings } = documented({
      references: material("http://example.com/a", "https://example.com/b"),
    }).json("review a.md");
    expect(findings).toEqual([]);
    expect(headings(reviews[0].prompt)).toEqual(["a.md"]);
  });

  test("fences a file with more backticks than it holds", () => {
    expect(promptOf(documented({}, { "a.md": "````\nx\n````\n" }))).toContain("`````md\n````\nx\n````\n`````\n");
  });

  test("holds at most 256 KiB and 20 files, and names the rest", () => {
    const names = Array.from({ length: 21 }, (_, index) => `${index}.txt`);
    const files = Object.fromEntries(names.map((name) => [named("docs", name), "INLINED"]));
    const project = documented(
      { references: material(...names) },
      { ...files, [named("docs", "0.txt")]: Buffer.of(0xff), "big.md": "한".repeat(100_000) },
    );
    expect(promptOf(project).match(/INLINED|not UTF-8|no room/g)).toEqual([
      "not UTF-8",
      ...Array(19).fill("INLINED"),
      "no room",
    ]);
    const prompt = promptOf(project, "big.md");
    expect(prompt.match(/한/g).length).toBe(87_381);
    expect(/INLINED|\uFFFD/.test(prompt)).toBe(false);
    expect(prompt.includes("cut after")).toBe(true);
  });
});

describe("review", () => {
  test.each([
    ["with git", undefined],
    ["without git", WITHOUT_GIT],
  ])("takes what the branch, the index and the work tree have changed, %s", (_name, options) => {
    const project = documented({}, { ".gitignore": "ignored.md\n", "edited.md": "", "gone.md": "", "touched.md": "" });
    project.commit();
    project.git("switch", "--quiet", "--create", "topic");
    project.write("committed.md", "");
    project.commit();
    for (const name of ["staged", "edited", "new", "ignored"]) project.write(`${name}.md`, name);
    project.write("touched.md", "");
    project.git("add", "staged.md");
    project.remove("gone.md");
    expect(filesOf(project.json("review", options))).toEqual(["committed.md", "edited.md", "new.md", "staged.md"]);
    expect(filesOf(project.json("review --base HEAD", options))).toEqual(["edited.md", "new.md", "staged.md"]);
  });

  test("as a gate fails until each review has passed, and again once the file, the schema or a reference changes", () => {
    const project = documented(
      { references: [{ path: "r.txt", description: "" }] },
      { [named("docs", "r.txt")]: "one" },
    );
    for (const [path, from] of [
      ["a.md", "Text"],
      [named("docs"), "be short"],
      [named("docs", "r.txt"), "one"],
    ]) {
      const { status, codes, reviews } = project.json("review a.md --gate");
      expect(status).toBe(1);
      expect(codes).toEqual(["review-outstanding"]);
      expect(project.json("review a.md").status).toBe(0);
      project.ok(["review", "--pass", reviews[0].id]);
      expect(project.json("review a.md --gate")).toMatchObject({ status: 0, passed: 1, reviews: [] });
      project.edit(path, from, `${from} more`);
    }
    expect(project.json("review a.md --gate").status).toBe(1);
  });

  test("as a gate fails on a broken schema, and where git cannot say what changed", () => {
    expect(withFiles({ [named("a")]: "matchers: x", "a.md": "" }).json("review a.md --gate").status).toBe(1);
    expectRefusal(withFiles({}, { git: false }), "review --gate", { code: "git-missing" });
    expectRefusal(documented(), "review --gate --base nowhere", { code: "revision-unknown" });
  });

  test("marks no review that was not handed out, or whose file has moved on", () => {
    const project = documented();
    const [{ id }] = project.json("review a.md").reviews;
    project.write("a.md", "Other\n");
    project.ok("review a.md");
    for (const wrong of [id, "../../x--0123456789ab"])
      expectRefusal(project, ["review", "--pass", wrong], { code: "review-unknown" });
    expectRefusal(project, "review ../a.md", { code: "path-unsafe" });
  });

  test("leaves a skill that anamnesis wrote to its fragment's author", () => {
    const project = installed();
    project.commit();
    project.ok("add base --allow-exec-adapters");
    expect(filesOf(project.json("review"))).toEqual(["Agentfile"]);
  });
});
