// kubectl reads YAML with go-yaml 2, whose plain scalars follow neither YAML 1.1 nor 1.2.

export type Scalar = null | boolean | number | bigint | string;

const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INFINITY = /^[-+]?\.(inf|Inf|INF)$/;
const NOT_A_NUMBER = /^\.(nan|NaN|NAN)$/;
const INTEGER = /^([-+]?)(0x[0-9a-f]+|0o?[0-7]+|0b[01]+|0|[1-9][0-9]*)$/i;
const FLOAT = /^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?$/i;
const FRACTION = /^\.[0-9]+(_[0-9]+)*(e[-+]?[0-9]+(_[0-9]+)*)?$/i;

/** The value of an unquoted scalar. Every integer is a bigint here, to tell it from a float. */
export function resolvePlain(text: string): Scalar {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (INFINITY.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (NOT_A_NUMBER.test(text)) return Number.NaN;
  if (!/^[-+0-9]/.test(text) && !FRACTION.test(text)) return text;

  const digits = text.replaceAll("_", "");
  return parseInteger(digits) ?? parseFinite(digits) ?? text;
}

function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined || digits.length > 100) return undefined;
  const magnitude = BigInt(digits.replace(/^0(?=[0-7])/, "0o"));
  const value = sign === "-" ? -magnitude : magnitude;
  const limit = sign === "" ? 2n ** 64n : 2n ** 63n;
  return value >= -limit && value < limit ? value : undefined;
}

function parseFinite(text: string): number | undefined {
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** A scalar as the value in an object: a number wherever that loses nothing. */
export function asValue(scalar: Scalar): Scalar {
  if (scalar === 0) return 0; // not -0
  if (typeof scalar !== "bigint") return scalar;
  const fitsDouble = Number.isSafeInteger(Number(scalar));
  // Kubernetes keeps 64-bit signed integers, and makes a float of anything larger.
  return fitsDouble || scalar >= 2n ** 63n ? Number(scalar) : scalar;
}

/** A scalar as the key in an object. */
export function asKey(scalar: Exclude<Scalar, null>): string {
  return typeof scalar === "number" ? formatFloat32(Math.fround(scalar)) : String(scalar);
}

/** Go's shortest `%g` form of a 32-bit float. */
function formatFloat32(value: number): string {
  if (Number.isNaN(value)) return ".nan";
  if (!Number.isFinite(value)) return value > 0 ? ".inf" : "-.inf";
  if (Object.is(value, -0)) return "-0";

  let precision = 1;
  while (Math.fround(Number(value.toPrecision(precision))) !== value) precision++;
  const shortest = Number(value.toPrecision(precision));
  const isPlain = shortest === 0 || (Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6);
  return isPlain ? String(shortest) : shortest.toExponential().replace(/e([-+])(\d)$/, "e$10$2");
}
