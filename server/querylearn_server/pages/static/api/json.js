// JSON that loses no digit.

/** JSON.parse, but an integer too large for a double keeps its digits. Labels can have 64 bits. */
export function parseJson(text) {
  const exact = (_, value, context) =>
    !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source) ? JSON.rawJSON(context.source) : value;
  return JSON.parse(text, /(^|[:,[\s])-?\d{16}/.test(text) ? exact : undefined);
}
