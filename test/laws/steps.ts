import fc from "fast-check";
import { FRAGMENTS } from "./library.js";
import { OWN_FILES, UNITS } from "./units.js";

// fast-check leans towards the first choices in its first runs, and there are too few runs for that.
const oneOf = (...choices) => fc.noBias(fc.constantFrom(...choices));
const step = (kind, fields = {}, weight = 1) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }, { noNullPrototype: true }),
});

const id = oneOf(...Object.keys(FRAGMENTS));
const unit = oneOf(...Object.keys(UNITS));
const change = { at: fc.noBias(fc.nat(17)), how: oneOf("insert", "replace", "delete") };
const consent = oneOf(true, true, false);

/** What a person or the library does. An aside is a comment in a server, or the person's own handler beside ours. */
const happening = fc.oneof(
  step("edit", { unit, ...change, isAside: oneOf(false, false, false, true) }, 10),
  step("writeOwn", { file: oneOf(...Object.keys(OWN_FILES)), atEnd: fc.boolean() }, 2),
  step("deleteUnit", { unit }),
  step("publish", { id, ...change }, 6),
);

const command = fc.oneof(
  step("update", { onConflict: oneOf("skip", "skip", "ours", "theirs", "markers"), consent }, 8),
  step("keep"),
  step("restore", { id: oneOf(...new Set(Object.values(UNITS).map(({ fragment }) => fragment))) }),
  step("undo", {}, 3),
  step("remove", { id, consent }, 2),
  step("add", { id, consent }),
);

/** Only commands take time, so much happens before each. */
const round = fc.record(
  { happenings: fc.array(fc.noBias(happening), { maxLength: 12, size: "max" }), command: fc.noBias(command) },
  { noNullPrototype: true },
);

/** How the person's editor saves, whether the first update had consent, and all that follows. */
export const stories = fc.noBias(
  fc.record(
    {
      bom: oneOf("", "\uFEFF"),
      ending: oneOf("\n", "\r\n"),
      consent: oneOf(true, true, true, false),
      rounds: fc.array(round, { minLength: 1, maxLength: 8, size: "max" }),
    },
    { noNullPrototype: true },
  ),
);

const editAll = (details) => Object.keys(UNITS).map((unit) => ({ kind: "edit", unit, isAside: false, ...details }));
const publishAll = (details) => Object.keys(FRAGMENTS).map((id) => ({ kind: "publish", id, ...details }));
const writeAll = (atEnd) => Object.keys(OWN_FILES).map((file) => ({ kind: "writeOwn", file, atEnd }));
const update = (onConflict, consent) => ({ kind: "update", onConflict, consent });

/** Whatever the seed, this story edits every unit, and then has units withheld, merged, in conflict and removed. */
export const TOUR = {
  bom: "",
  ending: "\r\n",
  consent: true,
  rounds: [
    {
      happenings: [...editAll({ at: 1, how: "insert" }), ...writeAll(true), ...publishAll({ at: 6, how: "insert" })],
      command: update("skip", false),
    },
    { happenings: editAll({ at: 1, how: "insert", isAside: true }), command: update("skip", true) },
    {
      happenings: [
        ...[4, 6, 15].flatMap((at) => editAll({ at, how: "replace" })),
        ...publishAll({ at: 4, how: "replace" }),
      ],
      command: update("ours", true),
    },
    { happenings: writeAll(false), command: { kind: "undo" } },
    { happenings: [], command: update("theirs", true) },
    { happenings: [], command: { kind: "restore", id: "server" } },
    { happenings: [], command: { kind: "remove", id: "server", consent: true } },
    { happenings: [], command: { kind: "restore", id: "guard" } },
    {
      happenings: [{ kind: "edit", unit: "claudeHook", at: 0, how: "insert", isAside: true }],
      command: { kind: "remove", id: "guard", consent: true },
    },
  ],
};
