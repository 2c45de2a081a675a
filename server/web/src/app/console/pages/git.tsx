import { useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { IconButton, Link } from "../../ui/buttons.js";
import { formatTime } from "../../ui/format.js";
import { useLoad } from "../../ui/hooks.js";
import { callTool } from "../api.js";
import { Choice } from "../controls.js";
import { Badge, Card, FoldRow, Loaded, Rows, Text, Warning } from "../parts.js";
import { type PageProps, pathTo } from "../place.js";
import { w } from "../words/index.js";

interface Status {
  branch?: string;
  commit?: string;
  upstream?: string;
  ahead?: number;
  behind?: number;
  files: Array<{ path: string; from?: string; staged?: string; unstaged?: string }>;
}

interface Commit {
  hash: string;
  author: string;
  date: string;
  subject: string;
}

const maxLines = 5000;

export function Git({ workspace: { id } }: PageProps) {
  const [version, setVersion] = useState(0);
  const [side, setSide] = useState<"unstaged" | "staged">("unstaged");
  const repository = useLoad(
    id,
    async (signal) => ({
      ...(await callTool<Status>(id, "git_status", {}, signal)),
      ...(await callTool<{ commits: Commit[] }>(id, "git_log", {}, signal)),
    }),
    { version },
  );
  return (
    <Loaded of={repository}>
      {({ branch, commit, upstream, ahead = 0, behind = 0, files, commits }) => (
        <>
          <Card
            title={w().onBranch(branch ?? commit?.slice(0, 8) ?? "")}
            actions={
              <>
                {upstream && <small>{w().tracking(upstream, ahead, behind)}</small>}
                <IconButton icon="refresh" label={t().reload} onClick={() => setVersion(version + 1)} />
              </>
            }
          >
            <Rows of={files} empty={w().noChanges}>
              {({ path, from, staged, unstaged }) => (
                <li key={path} class="line">
                  <Link href={pathTo("files", { [path.endsWith("/") ? "folder" : "file"]: path })} class="grow entry">
                    {from ? `${from} → ${path}` : path}
                  </Link>
                  {staged && <Badge tone="success">{`${w().sides.staged} · ${w().changes[staged] ?? staged}`}</Badge>}
                  {unstaged && <Badge tone="warning">{w().changes[unstaged] ?? unstaged}</Badge>}
                </li>
              )}
            </Rows>
          </Card>
          <Card
            title={w().diff}
            actions={<Choice label={w().diff} options={w().sides} value={side} onChange={setSide} />}
          >
            <Diff workspace={id} query={{ staged: side === "staged" }} version={version} />
          </Card>
          <Card title={w().commits}>
            <Rows of={commits} empty={w().noCommits}>
              {({ hash, author, date, subject }) => (
                <FoldRow
                  key={hash}
                  name={hash.slice(0, 8)}
                  about={
                    <>
                      <span class="grow">{subject}</span>
                      <small>{`${author.replace(/ <.*/, "")} · ${formatTime(date)}`}</small>
                    </>
                  }
                >
                  <Diff workspace={id} query={{ revision: `${hash}^!` }} />
                </FoldRow>
              )}
            </Rows>
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Diff({ workspace, query, version }: { workspace: string; query: object; version?: number }) {
  const loaded = useLoad(
    JSON.stringify(query),
    (signal) =>
      callTool<{ diff: string; truncated?: boolean; withheld?: string[] }>(workspace, "git_diff", query, signal),
    { version },
  );
  return (
    <Loaded of={loaded}>
      {({ diff, truncated, withheld }) => {
        const lines = diff.trimEnd().split("\n");
        const files = lines
          .slice(0, maxLines)
          .join("\n")
          .split(/^(?=diff --)/m);
        if (!diff && !withheld) return <p class="hint">{w().noChanges}</p>;
        return (
          <>
            {files.filter(Boolean).map((text) => (
              <FileDiff key={text.split("\n", 1)[0]} text={text} />
            ))}
            {withheld && <Warning>{w().withheld(withheld.join(", "))}</Warning>}
            {(truncated || lines.length > maxLines) && <Warning>{w().diffCut}</Warning>}
          </>
        );
      }}
    </Loaded>
  );
}

function FileDiff({ text }: { text: string }) {
  const lines = text.replace(/\n$/, "").split("\n");
  const name = /^diff --git .* "?b\/(.*?)"?$/.exec(lines[0] ?? "")?.[1] ?? lines[0] ?? "";
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };
  return (
    <div class="stack diff">
      <h3>
        <code>{name}</code>
      </h3>
      <Text label={name}>
        {lines.slice(Math.max(1, firstHunk)).map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines never move
          <span key={index} class={kinds[line.charAt(0)]}>{`${line}\n`}</span>
        ))}
      </Text>
    </div>
  );
}
