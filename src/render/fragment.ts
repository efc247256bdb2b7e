import { posix } from "node:path";
import { withFrontMatter } from "../documents/front-matter.js";
import { fromLines } from "../documents/text.js";
import { inlineToml, multilineToml } from "../documents/toml.js";
import { groupBy, type Path, withoutUndefined } from "../documents/values.js";
import { type Finding, info, warning } from "../findings/finding.js";
import { mapOrRefuse, refuse } from "../findings/refusal.js";
import { entryText } from "../hosts/entry-text.js";
import { type Address, type Content, unitId } from "../hosts/host.js";
import { MANIFEST } from "../library/libraries.js";
import type { Fragment } from "../library/manifest.js";
import { withDefaults } from "../library/params.js";
import { normalisePath } from "../tree/paths.js";
import { outputsOf, type Piece } from "./capabilities.js";
import { CLIENTS } from "./clients/clients.js";
import { contentFor, type RenderedUnit } from "./unit.js";
import type { FragmentUse } from "./uses.js";

type Placed = Exclude<Piece, { note: string }>;

function addressOf(piece: Placed, { inputs }: FragmentUse): Address {
  if ("region" in piece)
    return { host: "markdown", file: piece.isForClaude ? inputs.claudeMd : inputs.agentsMd, key: piece.region };
  if (!("key" in piece)) return { host: "file", file: piece.file, key: "" };
  return { host: piece.file.endsWith(".toml") ? "toml" : "json", file: piece.file, key: piece.key };
}

function textOf(piece: Placed): string {
  if ("text" in piece) return piece.text;
  if ("fields" in piece) return withFrontMatter(piece.fields, piece.body);
  if ("value" in piece) return entryText(withoutUndefined(piece.value));
  const tomlFor = (text: string) => (text.includes("\n") ? multilineToml(text) : inlineToml(text));
  return fromLines(Object.entries(piece.table).map(([key, text]) => `${key} = ${tomlFor(text)}`));
}

export interface RenderedFragment {
  readonly units: RenderedUnit[];
  /** The files and folders that were read, relative to the fragment's folder. */
  readonly sources: string[];
  readonly findings: Finding[];
  /** What a client cannot express, and gets in another form. */
  readonly notes: Finding[];
}

export async function renderFragment(fragment: Fragment, use: FragmentUse): Promise<RenderedFragment> {
  const { manifest } = fragment;
  const { tools, project, params = {} } = use.inputs;
  const values = { project, params: withDefaults(fragment, params) };
  const label = `${fragment.id}@${fragment.version}`;

  const parts = await mapOrRefuse((manifest.value.capabilities ?? []).entries(), async ([index, capability]) => {
    const placeOf = (...path: Path) => manifest.locate(["capabilities", index, ...path]);
    const served = CLIENTS.filter(({ id }) => id in tools && (capability.adapters_supported?.includes(id) ?? true));
    if (served.length === 0) return [];
    const outputs = await outputsOf(capability, { fragment, scope: use.scope, values, placeOf });
    const source = "source" in capability ? normalisePath(capability.source) : MANIFEST;
    const enabled = served.filter(({ id }) => tools[id]);
    const message = `This release does not render \`${capability.type}\`, so that part of ${fragment.id} is left out.`;
    if (!outputs)
      return [{ source, units: [], findings: [warning("capability-unsupported", message, placeOf("type"))] }];

    const unitFor = (piece: Placed, disabled: boolean): RenderedUnit => {
      const address = addressOf(piece, use);
      const from = ("source" in piece && piece.source) || source;
      const file = fragment.library.tree.name(posix.join(fragment.folder, from));
      const { bytes, executable }: Partial<Content> = "text" in piece && "file" in piece ? piece : {};
      const content = { ...contentFor(address, textOf(piece), label, (line) => ({ file, line })), bytes, executable };
      return { address, content, source: from, disabled, isSetting: "isSetting" in piece && piece.isSetting };
    };
    const pieces = enabled.length > 0 ? outputs(enabled) : [];
    const switchedOff = enabled.length < served.length ? outputs(served) : [];
    const units = [
      ...pieces.flatMap((piece) => ("note" in piece ? [] : [unitFor(piece, false)])),
      ...switchedOff.flatMap((piece) => ("note" in piece ? [] : [unitFor(piece, true)])),
    ];
    const findings = pieces
      .filter((piece) => "note" in piece)
      .map(({ note, isLeftOut }) =>
        isLeftOut ? warning("capability-unsupported", note, placeOf()) : info("client-limit", note),
      );
    return [{ source, units, findings }];
  });

  const all = parts.flat();
  const findings = all.flatMap((part) => part.findings);
  return {
    units: distinctUnits(
      all.flatMap((part) => part.units),
      manifest.file,
    ),
    sources: [...new Set(all.map(({ source }) => source))].filter((source) => source !== MANIFEST),
    findings: findings.filter(({ code }) => code !== "client-limit"),
    notes: findings.filter(({ code }) => code === "client-limit"),
  };
}

/** Capabilities share some units, such as a hook's launcher. Two that write one unit differently are a mistake. */
function distinctUnits(units: readonly RenderedUnit[], file: string): RenderedUnit[] {
  return Array.from(
    groupBy(units, ({ address }) => unitId(address)),
    ([id, alike]) => {
      const [first = alike[0], ...others] = alike.filter(({ disabled }) => !disabled);
      if (others.every(({ content }) => content.text === first.content.text)) return first;
      return refuse("capability-duplicate", `Two capabilities of this fragment write ${id}.`, {
        file,
        hint: "Give one of them, or its script, another name.",
      });
    },
  );
}
