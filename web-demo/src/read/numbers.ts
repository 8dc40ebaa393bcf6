/** Numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5. */
import type { Sheet } from "../story/story.ts";

export type DecimalMark = NonNullable<Sheet["decimalMark"]>;

const PATTERNS = {
  point: /^([-−+]?)(\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?(e[-+]?\d+)?$/i,
  comma: /^([-−+]?)(\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?(e[-+]?\d+)?$/i,
};

/** Accounts write (15.75) or 15.75-. With no decimals it could as well be an area code or an open range. */
const LEDGER_NEGATIVE = /^(?:\(([\d.,'’\s]*[.,]\d+)\)|([\d.,'’\s]*[.,]\d+)-)$/;

export const isLedgerNegative = (text: string) => LEDGER_NEGATIVE.test(text);

/** The number as SQL writes it, digit for digit, if it can be read with that decimal mark. */
export function readNumber(text: string, mark: DecimalMark): string | undefined {
  const match = PATTERNS[mark].exec(text.replace(LEDGER_NEGATIVE, "-$1$2"));
  if (!match) return undefined;
  const [, sign, whole, fraction, exponent = ""] = match;
  if (!whole && !fraction) return undefined;
  const digits = whole.replace(/\D/g, "") || "0";
  return `${sign && sign !== "+" ? "-" : ""}${digits}${fraction ? `.${fraction}` : ""}${exponent}`;
}

export const hasLeadingZero = (text: string) => /^[-−+]?0\d/.test(text);

/** Could as well be a phone number (555 123 456), an address (10.100.200.100) or a code (12E3). */
export const mayBeCode = (text: string) => /^(\d+( \d+)+|\d+(\.\d{3}){2,}|\d+e\d+)$/i.test(text);

/** Splits the sign off 1.234,50 €, -$5.00 or 12,5%. */
export function withoutUnit(text: string): { number: string; unit: string } | undefined {
  const match = /^([-−(]?)(?:(\p{Sc})\s?([-−]?\d.*)|(\d.*?)\s?([\p{Sc}%]))$/u.exec(
    text.length < 50 ? text : "",
  );
  if (!match) return undefined;
  const number = match[1] + (match[3] ?? match[4]);
  const isNumber = (readNumber(number, "point") ?? readNumber(number, "comma")) !== undefined;
  return isNumber ? { number, unit: match[2] ?? match[5] } : undefined;
}
