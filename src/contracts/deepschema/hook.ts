import { openSchemas } from "./schemas.js";
import { placeText } from "../../terminal/findings.js";
import { shortened } from "../../io/documents/text.js";
import { distinct, isError, type Finding } from "../../findings/finding.js";
import { unlessRefused } from "../../findings/refusal.js";
import { contractRoot, locateTyped, startFolder, type Whereabouts } from "../../engine/project.js";
import type { Verdict } from "../../clients/protocol.js";
import { pathWithin, resolvePath } from "../../io/tree/paths.js";
import { workTree } from "../../io/tree/work-tree.js";

/** Claude Code shows the model only a preview of more than 10,000 characters. */
const MOST_CHARACTERS = 9000;

const bullet = (finding: Finding) =>
  [`- ${placeText(finding)}: ${finding.message}`, ...(finding.hint?.split("\n") ?? [])].join("\n  ");

/** After a write: which schemas the files have to conform to, and where they do not. It never blocks. */
export async function afterWrite(written: readonly string[], where: Whereabouts): Promise<Verdict> {
  const root = contractRoot(startFolder(where));
  const tree = workTree(root);
  const paths = new Set<string>();
  for (const path of written.flatMap((absolute) => pathWithin(root, locateTyped(root, absolute)) ?? [])) {
    const real = await unlessRefused(() => resolvePath(tree, path));
    if (real !== undefined) paths.add(path).add(real);
  }
  if (paths.size === 0) return {};

  const schemas = await openSchemas(tree, root);
  const notes: string[] = [];
  const findings = [...schemas.unreadable];
  for (const path of paths) {
    const applying = await schemas.applyingTo(path);
    if (applying.schemas.length + applying.broken.length === 0) continue;
    notes.push(
      ...(paths.size > 1 ? [`${path}:`] : []),
      ...applying.schemas.map(({ file }) => `Note: this file must conform to the DeepSchema at ${file}`),
    );
    const [{ judgeIn }, { typeAt }, { workView }] = await Promise.all([
      import("../../commands/validate/judge.js"),
      import("../../commands/validate/kinds.js"),
      import("../validation/views.js"),
    ]);
    const isStandard = applying.schemas.some(({ origin }) => origin === "standard");
    const judge = judgeIn(workView(tree, schemas), { runCommands: true });
    findings.push(...((await judge(path, isStandard ? await typeAt(tree, path, true) : undefined))?.findings ?? []));
  }

  const errors = distinct(findings.filter(isError));
  const heading = "CRITICAL: these DeepSchema checks fail, or cannot be made. The write went ahead, so fix them now.";
  const paragraphs = [notes, ...(errors.length > 0 ? [[heading], errors.map(bullet)] : [])].map((lines) =>
    lines.join("\n"),
  );
  return { context: shortened(paragraphs.filter(Boolean).join("\n\n"), MOST_CHARACTERS) };
}
