/** The part of JSON Schema that forms read. The server checks the rest. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  $ref?: string;
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  multipleOf?: number;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Choice {
  value: unknown;
  label: string;
}

/** Follows a local reference, and sees through "this or null". */
export function simplify(schema: Schema, root: Schema): Schema {
  const path = schema.$ref?.startsWith("#") ? schema.$ref.split("/").slice(1) : undefined;
  const target = path?.reduce<unknown>((node, key) => Reflect.get(Object(node), key), root);
  const whole: Schema = { ...(target as Schema | undefined), ...schema };
  const options = (whole.anyOf ?? whole.oneOf)?.filter((option) => option.type !== "null");
  const merged = options?.length === 1 ? { ...options[0], ...whole } : whole;
  const types = [merged.type ?? []].flat().filter((type) => type !== "null");
  return { ...merged, type: types.length === 1 ? types[0] : merged.properties && "object" };
}

export function choicesOf(schema: Schema): Choice[] | undefined {
  const labelled = (value: unknown, title?: string) => ({
    value,
    label: title ?? (typeof value === "string" ? value : JSON.stringify(value)),
  });
  if (schema.enum) return schema.enum.filter((value) => value !== null).map((value) => labelled(value));
  const options = "const" in schema ? [schema] : (schema.oneOf ?? schema.anyOf);
  if (options?.every((option) => "const" in option))
    return options.map((option) => labelled(option.const, option.title));
  return undefined;
}
