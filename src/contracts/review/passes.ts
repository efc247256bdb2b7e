import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../engine/write/disk.js";
import { openStateFolder } from "../../engine/write/run-lock.js";
import { refuse, writeOutside } from "../../findings/finding.js";
import { command } from "../../findings/wording.js";
import { sha256 } from "../../io/documents/text.js";
import { REVIEWS } from "../layout.js";
import type { ReviewRule } from "./rules.js";

const ID = /^\w[\w.-]{0,199}--[0-9a-f]{12}$/;

const toFileName = (text: string) => text.replace(/[^\w.-]/g, "-");
const withoutHash = (id: string) => id.slice(0, id.lastIndexOf("--"));

/** The id changes with the file, and with anything that the reviewer is told of the schema. */
export function computeReviewId(rule: ReviewRule, file: string, bytes: Buffer): string {
  const references = rule.references.map((each) => [each.label, each.description, sha256(each.bytes)]);
  const hash = sha256(JSON.stringify([rule.name, rule.instructions, references, file, sha256(bytes)]));
  const name = toFileName(rule.name).replace(/^[.-]/, "_").slice(0, 80);
  return `${name}--${toFileName(file).slice(-100)}--${hash.slice(-12)}`;
}

export const toPromptPath = (id: string): string => `${REVIEWS}/${id}.md`;
const toPassPath = (id: string) => `${REVIEWS}/${id}.passed`;

export const hasPassed = (root: string, id: string): boolean => existsSync(join(root, toPassPath(id)));

/** Writes the prompts, and takes away those for earlier contents of the same files. */
export async function savePrompts(root: string, reviews: readonly { id: string; prompt: string }[]): Promise<void> {
  if (reviews.length === 0) return;
  await openStateFolder(root, REVIEWS);
  const subjects = new Set(reviews.map(({ id }) => withoutHash(id)));
  const current = new Set(reviews.map(({ id }) => `${id}.md`));
  writeOutside(() => {
    for (const name of readdirSync(join(root, REVIEWS)))
      if (name.endsWith(".md") && subjects.has(withoutHash(name)) && !current.has(name))
        rmSync(join(root, REVIEWS, name), { force: true });
    for (const { id, prompt } of reviews) replaceFile(join(root, toPromptPath(id)), prompt);
  });
}

export async function markPassed(root: string, id: string): Promise<void> {
  if (!ID.test(id) || !(hasPassed(root, id) || existsSync(join(root, toPromptPath(id)))))
    refuse("review-unknown", "No review is waiting under this id.", {
      hint: `If its file has changed, it has a new one: ${command("review")}`,
    });
  await openStateFolder(root, REVIEWS);
  writeOutside(() => {
    replaceFile(join(root, toPassPath(id)), "");
    rmSync(join(root, toPromptPath(id)), { force: true });
  });
}
