import { posix } from "node:path";
import { scopesOf } from "../../sources/agentfile/scopes.js";
import { settingsOf } from "../../sources/agentfile/settings.js";
import { decode, isBlank, plain, shortened, toLines } from "../../io/documents/text.js";
import { abridged, listed } from "../../findings/wording.js";
import { openProject, type Whereabouts } from "../../engine/project.js";
import type { Project } from "../../engine/update.js";
import type { Verdict } from "../../clients/protocol.js";
import { HOME } from "../../io/tree/layout.js";
import { HOST_BYTES } from "../../io/tree/limits.js";
import { readThrough } from "../../io/tree/paths.js";

const HANDOFF = `${HOME}/handoff/active.md`;
const DIGEST_CHARACTERS = 1200;
const LINES_OF_A_SECTION = 5;
const LONGEST_LINE = 200;
const MOST_NAMED = 20;

/** The first lines of each section, so that a long list of what is done cannot crowd out what comes next. */
function digest(text: string): string {
  const sections = plain(text)
    .split(/^(?=#{1,6} )/m)
    .map((section) => toLines(section).filter((line) => !isBlank(line)));
  const cut = (most: number) =>
    sections
      .flatMap((lines) => lines.slice(0, most))
      .map((line) => shortened(line, LONGEST_LINE))
      .join("\n");
  let most = LINES_OF_A_SECTION + 1;
  while (most > 2 && cut(most).length > DIGEST_CHARACTERS) most--;
  return cut(most).slice(0, DIGEST_CHARACTERS).toWellFormed();
}

async function ontologyFiles({ tree, agentfile }: Project): Promise<string[]> {
  const candidates = [settingsOf(agentfile.value).ontologyFile];
  for (const { path } of scopesOf(agentfile.value)) {
    const folder = posix.join(path, HOME, "ontology");
    candidates.push(
      ...(await tree.list(folder)).filter((name) => /\.ya?ml$/.test(name)).map((name) => `${folder}/${name}`),
    );
  }
  const entries = await Promise.all(candidates.map((path) => tree.entry(path)));
  return [...new Set(candidates.filter((_path, index) => entries[index]))];
}

/** At the start of a session: what the last agent left, and where the system is described. */
export async function handoff(where: Whereabouts): Promise<Verdict> {
  const project = await openProject(where);
  const bytes = await readThrough(project.tree, HANDOFF, HOST_BYTES);
  const summary = digest(bytes ? decode(bytes, HANDOFF) : "");
  const files = await ontologyFiles(project);
  const named = abridged(files, MOST_NAMED);
  const paragraphs = [
    summary &&
      `An earlier session left ${HANDOFF}. Read all of it before you go on with that work. In short:\n${summary}`,
    files.length > 0 && `The system is described in ${listed(named)}.`,
  ];
  return { context: paragraphs.filter(Boolean).join("\n\n") };
}
