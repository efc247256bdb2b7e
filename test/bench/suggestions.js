// How many real conflicts one key a hunk settles as they were committed. Usage: node test/bench/suggestions.js CORPUS
import { mergeText } from "../../dist/index.js";
import { nonBlankLines, readCorpus } from "./corpus.js";

/** Whether some choice for each hunk gives the committed non-blank lines. */
function reaches({ hunks, resolved }, choicesFor) {
  const wanted = nonBlankLines(resolved);
  let positions = new Set([0]);
  for (const hunk of hunks) {
    const choices = ("text" in hunk ? [hunk.text] : choicesFor(hunk)).map(nonBlankLines);
    const ends = (start) =>
      choices
        .filter((lines) => lines.every((line, at) => line === wanted[start + at]))
        .map(({ length }) => start + length);
    positions = new Set([...positions].flatMap(ends));
  }
  return positions.has(wanted.length);
}

const cases = readCorpus(process.argv[2])
  .filter(({ gitClean }) => !gitClean)
  .map((each) => ({ ...each, ...mergeText(each) }));

for (const offered of [0, 1, 2, 3]) {
  const choicesFor = ({ ours, theirs, suggestions }) => [
    ours,
    theirs,
    ...suggestions.slice(0, offered).map(({ text }) => text),
  ];
  const reached = cases.filter((each) => reaches(each, choicesFor)).length;
  console.log(
    `ours, theirs and ${offered} suggestions: ${reached} of ${cases.length} (${((100 * reached) / cases.length).toFixed(1)}%)`,
  );
}
