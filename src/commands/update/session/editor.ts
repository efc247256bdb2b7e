import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { refuse } from "../../../findings/finding.js";
import { shellWord } from "../../../findings/wording.js";
import { decode } from "../../../io/documents/text.js";
import { buildDraft, withEditedText, type UnitReview } from "./unit-review.js";

/**
 * Opens `text` in the user's editor. As with git, the variable may hold arguments too. The file stays until the caller
 * has put its content somewhere safe.
 */
function editInEditor(name: string, text: string): { readonly text: string; readonly file: string } {
  const isWindows = process.platform === "win32";
  const editor = process.env.VISUAL || process.env.EDITOR || (isWindows ? "notepad" : "vi");
  const file = join(mkdtempSync(join(tmpdir(), "anamnesis-edit-")), name.replace(/[^\w.-]/g, "-"));
  writeFileSync(file, text);
  const quoted = isWindows ? `"${file}"` : shellWord(file);
  const { status } = spawnSync(`${editor} ${quoted}`, { shell: true, stdio: "inherit" });
  if (status === 127) refuse("editor-failed", `There is no editor \`${editor}\`. Set VISUAL or EDITOR.`);
  if (status !== 0) refuse("editor-failed", `The editor failed, so its text is not used. It is in ${file}`);
  try {
    return { text: decode(readFileSync(file), file), file };
  } catch {
    return refuse("editor-failed", `The editor left no UTF-8 text in ${file}`);
  }
}

/** The review with what the editor made of its result. Undefined if the editor changed nothing. */
export function editUnit(review: UnitReview): UnitReview | undefined {
  const { file, key, format } = review.plan.unit.address;
  const name = key ? `${posix.basename(key)}.${format === "markdown" ? "md" : "txt"}` : posix.basename(file);
  const draft = buildDraft(review);
  const edited = editInEditor(name, draft);
  return edited.text === draft ? undefined : withEditedText(review, edited.text, edited.file);
}
