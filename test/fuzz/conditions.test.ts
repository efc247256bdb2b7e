import fc from "fast-check";
import { expect, test } from "vitest";
import { holds, negate, parseCondition } from "../../src/policy/dna/conditions.js";
import { fuzz, joined, oneOf, soup } from "../support/fuzz.js";

const facts = joined(oneOf("a", "_", "é", "한", "क"), soup("b", "_", ".", "-", "9", "e\u0301", "ि"));
const gap = oneOf("", " ", "  ", "\t", "\n", "\u00a0");
const numbers = fc.integer({ min: -1e6, max: 1e6 }).map((number) => number / 100);
const comparisons = fc.oneof(
  fc.tuple(oneOf("==", "!=", "<", "<=", ">", ">="), numbers, oneOf("", "%")).map(([op, n, unit]) => [op, n, n + unit]),
  fc.tuple(oneOf("==", "!="), oneOf("true", "False", "TRUE")).map(([op, word]) => [op, word !== "False", word]),
  fc.tuple(oneOf("==", "!="), facts).map(([op, word]) => [op, word, word]),
  fc
    .tuple(oneOf("==", "!="), soup("a", " ", "==", "true", "1", "\n"), oneOf('"', "'"))
    .map(([op, text, quote]) => [op, text, quote + text + quote]),
);

test("a comparison is read in any script and with any spacing", () => {
  fuzz(facts, comparisons, fc.tuple(gap, gap, gap, gap), (fact, [operator, value, literal], [a, b, c, d]) => {
    expect(parseCondition(a + fact + b + operator + c + literal + d)).toEqual({ fact, operator, value });
  });
});

test("two comparisons in one condition are prose, and never the first of them alone", () => {
  const one = fc.tuple(facts, comparisons).map(([fact, [operator, , literal]]) => `${fact} ${operator} ${literal}`);
  fuzz(one, oneOf(" && ", " or ", ", ", "\n", " "), one, (first, joint, second) => {
    expect(parseCondition(first + joint + second)).toBeUndefined();
  });
});

test("whatever is read holds exactly when its negation does not", () => {
  const operators = oneOf("==", "!=", "<", ">=", "=", "===", "=>");
  const literals = fc.oneof(oneOf("true", "0", "1.5", "a"), soup(..."01.-%e'\" ".split(""), "true"));
  const actuals = oneOf(true, false, 0, 1.5, -1, "", "a");
  fuzz(joined(facts, gap, operators, gap, literals), actuals, (text, actual) => {
    const comparison = parseCondition(text);
    fc.pre(comparison);
    expect(comparison.value).not.toBeNaN();
    const verdict = holds(comparison, actual);
    expect(holds(negate(comparison), actual)).toBe(typeof actual === typeof comparison.value ? !verdict : undefined);
  });
});
