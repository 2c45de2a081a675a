import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../i18n/index.js";
import { Page } from "../shell/page.js";
import { announce } from "../state/announcer.js";
import { navigate } from "../state/router.js";
import { config } from "../state/server.js";
import { Link } from "../ui/buttons.js";
import { usePoll } from "./api.js";
import styles from "./console.css";
import { Approvals, OwnApprovals, useWaiting, waiting } from "./pages/approvals.js";
import { Audit } from "./pages/audit.js";
import { Commands } from "./pages/commands.js";
import { Connection } from "./pages/connection.js";
import { Files } from "./pages/files.js";
import { Git } from "./pages/git.js";
import { Memory } from "./pages/memory.js";
import { Overview } from "./pages/overview.js";
import { Policy } from "./pages/policy.js";
import { Settings } from "./pages/settings.js";
import { Skills } from "./pages/skills.js";
import { Todos } from "./pages/todos.js";
import { Tools } from "./pages/tools.js";
import { Tunnel } from "./pages/tunnel.js";
import { Workspaces } from "./pages/workspaces.js";
import { Badge, Loaded } from "./parts.js";
import { groups, nameOf, type PageProps, parameter, pathTo, type Section, section, type Workspace } from "./place.js";
import { w } from "./words/index.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);
document.adoptedStyleSheets.push(sheet);

const pages: Record<Section, FunctionComponent<PageProps>> = {
  overview: Overview,
  approvals: Approvals,
  commands: Commands,
  audit: Audit,
  files: Files,
  git: Git,
  todos: Todos,
  memory: Memory,
  skills: Skills,
  connection: Connection,
  tunnel: Tunnel,
  workspaces: Workspaces,
  tools: Tools,
  policy: Policy,
  settings: Settings,
};

const aboutOneWorkspace: readonly Section[] = [...groups.project, "policy"];

export function Console() {
  if (config.value?.operator) return <SignedIn />;
  return (
    <Page title={t().console} badge={false}>
      <div class="centred">
        <h2>{w().signedOut}</h2>
        <p class="hint">{w().signedOutHint}</p>
        <code>arena serve --open</code>
      </div>
    </Page>
  );
}

function SignedIn() {
  useWaiting();
  const requests = waiting.value.value?.requests ?? [];
  const newest = requests.at(-1);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new request is news
  useEffect(() => {
    if (newest) announce(t().approvalFor(newest.name));
  }, [newest?.requestId]);
  const listed = usePoll<{ workspaces: Workspace[] }>("workspaces", 5000);
  const reminder = requests.length > 0 && section.value !== "approvals" && (
    <Link href={pathTo("approvals")} class="badge warning waiting-link">
      {w().waitingCount(requests.length)}
    </Link>
  );
  return (
    <Page title={w().sections[section.value]} count={requests.length} badge={reminder}>
      <div class="scroller" key={section.value}>
        <div class="column stack console">
          <Loaded of={listed}>{({ workspaces }) => <Content workspaces={workspaces} />}</Loaded>
        </div>
      </div>
    </Page>
  );
}

function Content({ workspaces }: { workspaces: Workspace[] }) {
  const name = section.value;
  const workspace = workspaces.find(({ id, primary }) => (parameter("workspace") || (primary && id)) === id);
  const isAboutOne = aboutOneWorkspace.includes(name);
  const shown = workspace ?? (isAboutOne ? undefined : workspaces.find(({ primary }) => primary));
  const View = pages[name];
  return (
    <>
      <div class="line intro">
        <p class="hint grow">{w().intros[name]}</p>
        {isAboutOne && (
          <select
            class="field"
            aria-label={w().workspace}
            value={workspace?.id ?? ""}
            onChange={(event) => navigate(pathTo(name, { workspace: event.currentTarget.value }))}
          >
            {workspaces.map((one) => (
              <option key={one.id} value={one.id} title={one.cwd}>
                {nameOf(one)}
              </option>
            ))}
          </select>
        )}
      </div>
      {name !== "approvals" && <OwnApprovals />}
      {shown ? (
        <View key={isAboutOne && shown.id} workspace={shown} workspaces={workspaces} />
      ) : (
        <p>{w().workspaceGone}</p>
      )}
    </>
  );
}

/** Takes the place of the chat list. */
export function ConsoleLinks() {
  const count = waiting.value.value?.requests.length;
  return (
    <div class="console-links">
      {(Object.keys(groups) as Array<keyof typeof groups>).map((group) => (
        <div class="nav-links" key={group}>
          <h2>{w().groups[group]}</h2>
          {groups[group].map((name) => (
            <Link key={name} href={pathTo(name)} class="nav-link" current={section.value === name}>
              {w().sections[name]} {name === "approvals" && Boolean(count) && <Badge tone="warning">{count}</Badge>}
            </Link>
          ))}
        </div>
      ))}
    </div>
  );
}
