import { didYouMean } from "../../findings/wording.js";
import { fromLines, spliceLines, toLines, toPlainText, withoutBlankEnds } from "../../io/documents/text.js";
import { readProseLines } from "../../units/markdown.js";
import { END_MARKER, scanMarkers, startMarker } from "../../units/markers.js";
import { refusePromotion, textFile, type Part } from "./part.js";

interface Heading {
  readonly index: number;
  readonly level: number;
  readonly title: string;
}

function listHeadings(saved: string): Heading[] {
  return readProseLines(saved).flatMap((line, index) => {
    const [, marks, title = ""] = /^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?\s*$/.exec(line) ?? [];
    return marks ? [{ index, level: marks.length, title }] : [];
  });
}

const comparable = (title: string) =>
  title
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "");

/** The lines from a heading to the next that is as high, or to the next region. */
function findSection(path: string, saved: string, wanted: string): { from: number; to: number; title: string } {
  const headings = listHeadings(saved);
  const exact = headings.filter(({ title }) => title === wanted);
  const [found, twin] =
    exact.length > 0 ? exact : headings.filter(({ title }) => comparable(title) === comparable(wanted));
  if (!found) {
    const guess = didYouMean(
      wanted,
      headings.map(({ title }) => title),
    );
    return refusePromotion(
      path,
      `Your own text has no heading ${wanted}, and no region is called that.`,
      guess ?? "Give a heading's text, without its # marks. An underlined heading does not count.",
    );
  }
  if (twin)
    refusePromotion(
      path,
      `Lines ${found.index + 1} and ${twin.index + 1} both have this heading.`,
      "Rename one of them first.",
    );
  const lines = toLines(toPlainText(saved));
  const ends = [
    ...headings.filter(({ level }) => level <= found.level).map(({ index }) => index),
    ...scanMarkers(lines).regions.map(({ start }) => start),
  ];
  const end = Math.min(lines.length, ...ends.filter((index) => index > found.index));
  return {
    from: found.index,
    to: found.index + withoutBlankEnds(lines.slice(found.index, end)).length,
    title: found.title,
  };
}

/**
 * A section of AGENTS.md becomes a region where it stands. One of CLAUDE.md moves to AGENTS.md, so that every client gets
 * it. One of any other file is copied.
 */
export function cutSection(
  path: string,
  saved: string,
  heading: string,
  {
    region,
    scope,
    role,
  }: { readonly region: (title: string) => string; readonly scope: string; readonly role?: "agentsMd" | "claudeMd" },
): Part {
  const { from, to, title } = findSection(path, saved, heading);
  const lines = toLines(toPlainText(saved));
  const key = region(title);
  const section = lines.slice(from, to);
  const text =
    role === "agentsMd"
      ? spliceLines(saved, from, to - from, [startMarker(key, undefined), "", ...section, "", END_MARKER])
      : spliceLines(saved, from, to - from + Number(lines[to] === ""), []);
  return {
    from: `${path}#${title}`,
    scope,
    capabilities: [{ type: "project_memory", region: key, source: `content/${key}.md` }],
    files: [textFile(`content/${key}.md`, fromLines(section))],
    originals: [],
    first: role && { path, bytes: Buffer.from(text) },
  };
}
