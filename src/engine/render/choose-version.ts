import { info, warning, type Finding } from "../../findings/finding.js";
import { Refusal } from "../../findings/refusal.js";
import { command, formatWays } from "../../findings/wording.js";
import type { FragmentRecord } from "../../io/generated/lock.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import type { Catalogue } from "../../sources/library/catalogue.js";
import { archived } from "../../sources/library/libraries.js";
import { archiveMismatch, readFragment, type Fragment } from "../../sources/library/manifest.js";
import { pastVersion } from "../../sources/library/past-versions.js";
import { sourceHash } from "../../sources/library/sources.js";
import { INHERITED } from "../state/lock.js";
import type { ListedRequest } from "./requests.js";

export interface VersionContext {
  readonly agentfile: Agentfile;
  readonly catalogue: Catalogue;
  readonly bumpPinned: boolean;
  /** The ids given to `update`, which says that their change is meant. */
  readonly named: ReadonlySet<string>;
  readonly rendererIsNewer: boolean;
  /** The command that applies an update with the same libraries. */
  readonly updateCommand: (...words: string[]) => string;
}

const LIBRARY_NAMES = new Map([
  ["project", "the project's own fragments"],
  ["folder", "a --library folder"],
  ["bundled", "the bundled library"],
  [INHERITED, "the original anamnesis's library"],
]);
const libraryName = (name: string) => LIBRARY_NAMES.get(name) ?? `the library ${name}`;

async function pinnedVersion(current: Fragment, use: ListedRequest): Promise<Fragment | undefined> {
  const location = await archived(current, use.version);
  if (!location) return current.version === use.version ? current : pastVersion(current, use.version);
  const fragment = await readFragment(location);
  if (fragment.version === use.version) return fragment;
  throw new Refusal([archiveMismatch(fragment, use.version)]);
}

/** Why an installed fragment should not move to `fragment`: it looks like a teammate's older set-up. */
async function objection(
  fragment: Fragment,
  use: ListedRequest,
  locked: FragmentRecord,
  context: VersionContext,
): Promise<Finding | undefined> {
  const { id, version, library } = fragment;
  const sameSource = async () => (await sourceHash(fragment, Object.keys(locked.sources))) === locked.sourceHash;
  const isNewPin = use.inputs.pinned && (locked.inputs.pinned !== true || use.version !== locked.version);
  if (context.named.has(id) || isNewPin) return undefined;
  if (library.kind === "project" && (!context.rendererIsNewer || locked.library !== "project" || !(await sameSource())))
    return undefined;

  const stays = (code: Finding["code"], cause: string, cure: string) =>
    warning(code, `${id} stays as it is: ${cause}.`, {
      ...context.agentfile.locate(use.at),
      hint: formatWays(["to get updates", cure], ["if this is meant", context.updateCommand(id)]),
    });
  if (context.rendererIsNewer) return stays("renderer-newer", "a newer anamnesis rendered it", "upgrade anamnesis");
  // The original's lock does not name its library. Any but ours may be the one.
  const isInherited = locked.library === INHERITED;
  if (isInherited ? library.kind === "bundled" : library.name !== locked.library) {
    const cause = `it came from ${libraryName(locked.library)}, and would now come from ${libraryName(library.name)}`;
    return stays(
      "library-changed",
      cause,
      isInherited ? "name that library with --library DIR" : "use the library that it came from",
    );
  }
  if (version < locked.version) {
    return stays(
      "library-older",
      `version ${locked.version} is installed, and the library has ${version}`,
      library.kind === "git" ? command("library", "update", library.name) : "update the library",
    );
  }
  if (version === locked.version && library.kind === "folder" && !isInherited && !(await sameSource())) {
    return stays(
      "version-not-bumped",
      "its source changed, and its version did not",
      "raise `version` in its fragment.yaml",
    );
  }
  return undefined;
}

/** The version of a fragment to render, or none if the installed one is to stay as it is. */
export async function chooseVersion(
  use: ListedRequest,
  locked: FragmentRecord | undefined,
  context: VersionContext,
): Promise<{ fragment?: Fragment; findings: Finding[] }> {
  const { agentfile, catalogue, updateCommand } = context;
  const { id } = use;
  const at = (key: string) => agentfile.locate([...use.at, key]);

  const found = await catalogue.find(id);
  if (!found && locked) {
    const hint = formatWays(
      ["to get updates", "name its library with --library DIR, or in `libraries`"],
      ["to drop it", command("remove", id)],
    );
    const message = `${id} stays as it is: it came from ${libraryName(locked.library)}, and no library at hand has it.`;
    return { findings: [warning("library-missing", message, { ...at("id"), hint })] };
  }
  const current = found ?? (await catalogue.get(id, at("id")));

  const isPinned = use.inputs.pinned && !(context.bumpPinned && current.version >= use.version);
  const fragment = isPinned ? await pinnedVersion(current, use) : current;
  if (!fragment) {
    const missing = warning(
      "pinned-archive-missing",
      `${id} is pinned to version ${use.version}, which its library (at ${current.version}) does not have.`,
      {
        ...at("version"),
        hint: formatWays(
          ["stay pinned", `add .versions/${use.version}/ to the fragment's folder`],
          [
            "move on",
            current.version > use.version ? updateCommand("--bump-pinned") : "update the library, or lower `version`",
          ],
        ),
      },
    );
    if (locked?.version === use.version) return { findings: [missing] };
    throw new Refusal([{ ...missing, severity: "error" }]);
  }

  const objected = locked && (await objection(fragment, use, locked, context));
  if (objected) return { findings: [objected] };

  const findings: Finding[] = [];
  if (fragment.version < use.version && fragment.version >= (locked?.version ?? 0)) {
    const message = `The Agentfile asks for ${id} ${use.version}, and the library has only ${fragment.version}, which is used.`;
    findings.push(
      warning("version-ahead", message, { ...at("version"), hint: "Update the library if you expect a newer one." }),
    );
  }
  if (current.version > fragment.version) {
    const message = `${id} is pinned to version ${fragment.version}, and the library has ${current.version}.`;
    findings.push(info("update-available", message, { ...at("version"), hint: updateCommand("--bump-pinned") }));
  }
  return { fragment, findings };
}
