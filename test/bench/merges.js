// How mergeText compares with git on real merges. Usage: node test/bench/merges.js CORPUS
import { mergeText } from "../../dist/index.js";
import { nonBlankLines, readCorpus } from "./corpus.js";

const cases = readCorpus(process.argv[2]).map((each) => ({ ...each, merged: mergeText(each) }));
const cleanInGit = cases.filter(({ gitClean }) => gitClean);
const cleanHere = cleanInGit.filter(({ merged }) => merged.clean);
const asCommitted = cleanHere.filter(
  ({ merged, resolved }) => merged.hunks.map(({ text }) => text).join("") === resolved,
);

const dropped = cases.flatMap(({ base, merged, ...sides }) =>
  ["ours", "theirs"].flatMap((side) => {
    const accounted = new Set(
      nonBlankLines(`${base}\n${merged.hunks.map((hunk) => hunk.text ?? hunk[side]).join("")}`),
    );
    return nonBlankLines(sides[side]).filter((line) => !accounted.has(line));
  }),
);

const share = ((100 * cleanHere.length) / cleanInGit.length).toFixed(1);
console.log(`merged cleanly: ${cleanHere.length} of the ${cleanInGit.length} that git does (${share}%)`);
console.log(`of those, byte for byte as committed: ${asCommitted.length}`);
console.log(`added lines dropped, over all ${cases.length} merges: ${dropped.length}`);
process.exitCode = dropped.length > 0 ? 1 : 0;
