import { computed } from "@preact/signals";
import { consolePath, route } from "../state/router.js";

export const groups = {
  watch: ["overview", "approvals", "commands", "audit"],
  project: ["files", "git", "todos", "memory", "skills"],
  setUp: ["connection", "tunnel", "workspaces", "tools", "policy", "settings"],
} as const;

export type Section = (typeof groups)[keyof typeof groups][number];

/** One of the address's parameters, or "". */
export const parameter = (name: string) => (route.value.page === "console" && route.value.query.get(name)) || "";

export const section = computed(
  (): Section =>
    Object.values(groups)
      .flat()
      .find((name) => name === parameter("section")) ?? "overview",
);

/** The address of a section. It stays in the chosen workspace. */
export function pathTo(section: Section, more: Record<string, string> = {}): string {
  const given = Object.entries({ section, workspace: parameter("workspace"), ...more }).filter(([, value]) => value);
  return `${consolePath}&${new URLSearchParams(given)}`;
}

export interface Workspace {
  id: string;
  cwd: string;
  displayName?: string;
  primary: boolean;
  trusted: boolean;
  removable: boolean;
}

export const nameOf = ({ displayName, cwd }: Workspace) => displayName || cwd.split(/[\\/]/).at(-1) || cwd;

export interface PageProps {
  /** The one that the address names, or else the default. */
  workspace: Workspace;
  workspaces: Workspace[];
}
