export type FactValue = boolean | number | string;

const OPPOSITES = { "==": "!=", "!=": "==", "<=": ">", ">=": "<", "<": ">=", ">": "<=" } as const;

export interface Comparison {
  readonly fact: string;
  readonly operator: keyof typeof OPPOSITES;
  readonly value: FactValue;
}

const isOperator = (text: string): text is Comparison["operator"] => Object.hasOwn(OPPOSITES, text);

/** `true`, `false` or a number. */
export function parseLiteral(text: string): boolean | number | undefined {
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return /^-?\d{1,15}(?:\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : undefined;
}

/** Reads `name operator literal`. Any other condition is prose, which no program can decide. */
export function parseCondition(text: string): Comparison | undefined {
  const [, fact, operator = "", rest = ""] =
    /^([\p{L}_][\p{L}\p{M}\p{N}_.-]*)\s*([=!<>]=|[<>])\s*(\S.*)$/su.exec(text.trim()) ?? [];
  const word = /^(?:"([^"]*)"|'([^']*)'|([\p{L}_][\p{L}\p{M}\p{N}_.-]*))$/u.exec(rest)?.slice(1).join("");
  const value = parseLiteral(rest) ?? word;
  if (fact === undefined || !isOperator(operator) || value === undefined) return undefined;
  return typeof value === "number" || operator === "==" || operator === "!=" ? { fact, operator, value } : undefined;
}

export function negate({ fact, operator, value }: Comparison): Comparison {
  const isFlag = typeof value === "boolean" && operator === "==";
  return isFlag ? { fact, operator, value: !value } : { fact, operator: OPPOSITES[operator], value };
}

/** Undefined if the fact is not of the literal's type, so that the two say nothing of each other. */
export function holds({ operator, value }: Comparison, actual: FactValue): boolean | undefined {
  if (typeof actual !== typeof value) return undefined;
  switch (operator) {
    case "==":
      return actual === value;
    case "!=":
      return actual !== value;
    case "<":
      return actual < value;
    case "<=":
      return actual <= value;
    case ">":
      return actual > value;
    case ">=":
      return actual >= value;
  }
}
