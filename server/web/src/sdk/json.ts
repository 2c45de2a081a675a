import type { ArenaPatchOperation } from "./types.js";

type Container = Record<string, unknown>;

function isContainer(value: unknown): value is Container {
  return typeof value === "object" && value !== null;
}

export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  }
  if (!isContainer(a) || !isContainer(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameJson(a[key], b[key]))
  );
}

/** Applies a JSON Patch, copying only the containers on each operation's path. It throws if the patch does not fit. */
export function applyPatch<T>(document: T, patch: ArenaPatchOperation[]): T {
  const draft = new Draft(document);
  for (const operation of patch) {
    const { op, path } = operation;
    switch (op) {
      case "add":
      case "replace":
        draft.write(op, path, operation.value);
        break;
      case "remove":
        draft.write(op, path);
        break;
      case "copy":
        draft.write("add", path, structuredClone(draft.read(operation.from)));
        break;
      case "move": {
        const value = draft.read(operation.from);
        draft.write("remove", operation.from);
        draft.write("add", path, value);
        break;
      }
      case "test":
        if (!sameJson(draft.read(path), operation.value)) throw new Error(`The patch's test of ${path} failed`);
        break;
      default:
        throw new Error(`Unknown patch operation ${op}`);
    }
  }
  return draft.read("") as T;
}

class Draft {
  // The document sits under the empty key, which is also the first segment of every pointer.
  readonly #root: Container;
  readonly #copies = new Set<unknown>();

  constructor(document: unknown) {
    this.#root = { "": document };
  }

  read(pointer: string): unknown {
    return segments(pointer).reduce<unknown>(child, this.#root);
  }

  write(op: "add" | "replace" | "remove", pointer: string, value?: unknown): void {
    const keys = segments(pointer);
    const last = keys.pop() ?? "";
    const parent = keys.reduce((container, key) => this.#writableChild(container, key), this.#root);
    if (op !== "add") child(parent, last);
    if (!Array.isArray(parent)) {
      if (op === "remove") delete parent[last];
      else put(parent, last, value);
      return;
    }
    const index = last === "-" ? parent.length : Number(last);
    if (!/^(-|0|[1-9]\d*)$/.test(last) || index > parent.length) throw new Error(`${pointer} is outside its array`);
    if (op === "remove") parent.splice(index, 1);
    else parent.splice(index, op === "add" ? 0 : 1, value);
  }

  #writableChild(parent: Container, key: string): Container {
    const value = child(parent, key);
    if (!isContainer(value)) throw new Error(`The patch reaches into ${key}, which is no object or array`);
    if (this.#copies.has(value)) return value;
    const copy = Array.isArray(value) ? value.slice() : { ...value };
    this.#copies.add(copy);
    put(parent, key, copy);
    return copy as Container;
  }
}

function segments(pointer: string): string[] {
  return pointer.split("/").map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function child(parent: unknown, key: string): unknown {
  if (!isContainer(parent) || !Object.hasOwn(parent, key)) throw new Error(`The patch names ${key}, which is missing`);
  return parent[key];
}

// Plain assignment would treat the key "__proto__" as more than data.
function put(parent: Container, key: string, value: unknown): void {
  Object.defineProperty(parent, key, { value, writable: true, enumerable: true, configurable: true });
}
