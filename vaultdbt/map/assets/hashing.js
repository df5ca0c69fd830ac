// Forms a hash key as macros/hashing.sql does. Where it cannot be sure of the result, it throws NoHash.

class NoHash extends Error {}

const INTEGER_BITS = { tinyint: 8n, smallint: 16n, int: 32n, bigint: 64n };
const BROWSER_DIGESTS = { sha1: "SHA-1", sha256: "SHA-256", sha512: "SHA-512" };

function trimmed(text, characters) {
  const letters = [...text];
  const isKept = (letter) => !characters.includes(letter);
  return letters.some(isKept) ? letters.slice(letters.findIndex(isKept), letters.findLastIndex(isKept) + 1).join("") : "";
}

function numberText(text, type, recipe) {
  const [, sign, wholeDigits, fractionDigits = ""] = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(text) ?? [];
  if (sign === undefined) throw new NoHash(`Write a ${type} in plain digits, such as 1001.`);
  const [whole, fraction] = [BigInt(wholeDigits), fractionDigits.replace(/0+$/, "")];
  const [precision, scale = 0] = type.match(/\d+/g)?.map(Number) ?? [];
  const bits = INTEGER_BITS[type];
  const limit = bits ? 2n ** (bits - 1n) + BigInt(sign === "-") : 10n ** BigInt(precision - scale);
  if (whole >= limit || fraction.length > scale) throw new NoHash(`${text} does not fit ${type}, so the load refuses it.`);
  const decimals = recipe.engine_text ? fraction.padEnd(scale, "0") : fraction;
  return `${sign === "-" && (whole || fraction) ? "-" : ""}${whole}${decimals && "."}${decimals}`;
}

// Date would turn 30 February into March, so the text must survive the round trip.
function utcMilliseconds(day, time = "00:00:00") {
  const moment = new Date(`${day}T${time}Z`);
  const isReal = !isNaN(moment) && day >= "0001" && moment.toISOString().startsWith(`${day}T${time}`);
  return isReal ? moment.getTime() : null;
}

function timestampText(text) {
  const pattern = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:\.(\d{1,6}))?(?:Z|([+-])(0\d|1[0-4]):([0-5]\d))?)?$/;
  const [, day, time, fraction = "", sign = "+", hours = 0, minutes = 0] = pattern.exec(text) ?? [];
  const milliseconds = utcMilliseconds(day, time);
  if (milliseconds === null) throw new NoHash("Write a timestamp as 2026-01-05 14:30:00, with +01:00 if it is not UTC.");
  const offset = Number(`${sign}1`) * (hours * 60 + Number(minutes)) * 60000;
  return String(BigInt(milliseconds - offset) * 1000n + BigInt(fraction.padEnd(6, "0")));
}

function valueText(text, type, recipe) {
  if (type in INTEGER_BITS || type.startsWith("decimal")) return numberText(text, type, recipe);
  if (type === "boolean") {
    if (/^(true|false)$/i.test(text)) return text.toLowerCase();
    throw new NoHash("Write a boolean as true or false.");
  }
  if (type === "date") {
    if (utcMilliseconds(text) !== null) return text;
    throw new NoHash("Write a date as 2026-01-05.");
  }
  if (recipe.engine_text) throw new NoHash(`This recipe leaves the text of a ${type} to the warehouse, so it cannot be shown here.`);
  if (type.startsWith("timestamp")) return timestampText(text);
  if (/^([0-9a-f]{2})+$/i.test(text)) return text.toUpperCase();
  throw new NoHash("Write a binary value as pairs of hex digits.");
}

// A typed boolean is upper-cased as it is hashed, even for a case-sensitive hub.
const isUpperCased = (part, recipe) => recipe.upper_case_keys && (!part.case_sensitive || Boolean(part.is_typed));

function normalisedPart(typed, part, recipe) {
  if (typed === null) return null;
  const bare = trimmed(typed, recipe.trim);
  if (bare === "" && (recipe.blank_is_null || part.type !== "string")) return null;
  const text = part.type === "string" ? bare : valueText(bare, part.type, recipe);
  return isUpperCased(part, recipe) ? text.toUpperCase() : text;
}

// `values` has an entry for each part; that of a prefix is not read.
function normalisedParts(values, key, recipe) {
  const parts = key.parts.map((part, n) => normalisedPart(part.prefix ?? values[n], part, recipe));
  const lacksKey = (n) => parts.slice(n + 1, n + 1 + key.parts[n].covers).every((part) => part === null);
  return parts.map((part, n) => (key.parts[n].covers && lacksKey(n) ? null : part));
}

function keyText(parts, key, recipe) {
  if (parts.every((part) => part === null)) return null;
  const marks = [...new Set(key.separator ?? "")].filter((mark) => mark !== "|");
  const escapes = [
    ...recipe.escapes.map(([old, escaped]) => [old, recipe.upper_case_keys ? escaped.toUpperCase() : escaped]),
    ...marks.map((mark) => [mark, `\\${mark}`]),
  ];
  const escape = (part) => escapes.reduce((text, [old, escaped]) => text.split(old).join(escaped), part);
  const pieces = parts.map((part, n) => {
    if (part === null) return recipe.null_token;
    return recipe.quote + (key.parts[n].is_typed && !key.separator ? part : escape(part)) + recipe.quote;
  });
  const letters = [...pieces.join(key.separator ?? recipe.separator)].filter((letter) => !recipe.removed.includes(letter));
  const padding = (key.width ?? letters.length) - letters.length;
  if (padding < 0) throw new NoHash(`The key is longer than its width of ${key.width}, so the load refuses it.`);
  return letters.join("") + " ".repeat(padding);
}

async function digest(text, recipe) {
  const isBinary = recipe.storage === "binary";
  if (text === null) return (isBinary ? recipe.zero_byte : "0").repeat(recipe.zero_bytes);
  const algorithm = BROWSER_DIGESTS[recipe.algorithm];
  if (!algorithm) throw new NoHash("Browsers have no MD5, so no hash is shown. It is the MD5 of the text above, in UTF-8.");
  if (!crypto.subtle) throw new NoHash("Browsers compute hashes only for a page that comes from a file or over HTTPS.");
  const bytes = new Uint8Array(await crypto.subtle.digest(algorithm, new TextEncoder().encode(text)));
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return !isBinary && recipe.upper_hex ? hex.toUpperCase() : hex;
}
