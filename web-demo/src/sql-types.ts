export const isInteger = (type: string) => /^(smallint|integer|bigint|int[248]?)$/i.test(type);

export const isNumber = (type: string) =>
  isInteger(type) || /^((numeric|decimal)(\(.*\))?|real|double precision|float[48]?)$/i.test(type);

export const isTime = (type: string) => /^(date|timestamp[^[]*)$/i.test(type);

export const isBoolean = (type: string) => /^bool(ean)?$/i.test(type);

export const isJson = (type: string) => /^jsonb?$/i.test(type);

export const isText = (type: string) => /^(text|varchar|char)[^[]*$/i.test(type);

export function parsesAsJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
