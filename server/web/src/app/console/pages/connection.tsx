import { useEffect, useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { announce } from "../../state/announcer.js";
import { useAction } from "../../ui/hooks.js";
import { ErrorNote } from "../../ui/notes.js";
import { at, change, get, usePoll } from "../api.js";
import { Choice, DialogButton } from "../controls.js";
import { Badge, Card, Loaded, Text, Warning } from "../parts.js";
import { nameOf, type PageProps } from "../place.js";
import { w } from "../words/index.js";

const items = ["url", "token", "client", "prompt"] as const;
type Item = (typeof items)[number];
type Details = Record<Item, string> & { source: "rotated" | "configured" | "generated"; publicHost: string };

export function Connection({ workspaces }: PageProps) {
  const [chosen, setChosen] = useState<"local" | "public">();
  const [workspace, setWorkspace] = useState("");
  const standing = usePoll<Details>("connection");
  // The copy is for the address on show: if a tunnel has gone meanwhile, it fails and does not turn local.
  const address = chosen ?? (standing.value?.publicHost ? "public" : "local");
  const path = at`connection?address=${address}&workspace=${workspace}`;
  const details = usePoll<Details>(path);
  const rotate = async (immediately: boolean) => {
    await change("POST", "tokens/gateway/rotate", { immediately });
    announce(w().rotated);
  };
  return (
    <>
      <div class="line intro">
        <span class="grow">
          <Choice label={w().address} options={w().addresses} value={address} onChange={setChosen} />
        </span>
        <select class="field" aria-label={w().workspace} onChange={(event) => setWorkspace(event.currentTarget.value)}>
          <option value="">{w().followDefault}</option>
          {workspaces.map((one) => (
            <option key={one.id} value={one.id} title={one.cwd}>
              {nameOf(one)}
            </option>
          ))}
        </select>
      </div>
      <Loaded of={details}>
        {(shown) => (
          <>
            <div class="card">
              <ul class="rows">
                {items.map((item) => (
                  <Row key={item} item={item} text={shown[item]} path={path} />
                ))}
              </ul>
            </div>
            <Card
              title={w().rotation}
              actions={
                <DialogButton label={w().rotate} danger action={({ now }) => rotate(Boolean(now))}>
                  <p>{w().rotateWarning}</p>
                  <label class="check">
                    <input type="checkbox" name="now" />
                    {w().rotateNow}
                  </label>
                </DialogButton>
              }
            >
              <p class="hint">{w().tokenSources[shown.source]}</p>
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

function Row({ item, text, path }: { item: Item; text: string; path: string }) {
  const [title = item, hint] = w().items[item];
  const [shown, setShown] = useState(item === "url");
  const [copied, setCopied] = useState(false);
  const { busy, error, run } = useAction();
  useEffect(() => {
    if (!copied) return;
    announce(t().copied);
    const timer = setTimeout(() => setCopied(false), 4000);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = async () => {
    setCopied(false);
    const current = get<Details>(path).then((now) => new Blob([now[item]], { type: "text/plain" }));
    // Safari lets a page write only during the click, so the clipboard is given a promise.
    const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": current })]);
    const [fetched, written] = await Promise.allSettled([current, write()]);
    if (fetched.status === "rejected") throw fetched.reason;
    if (written.status === "rejected") throw new Error(w().noClipboard);
    setCopied(true);
  };
  return (
    <li class="stack tight">
      <div class="line">
        <h2>{title}</h2>
        <span class="spacer">{item !== "url" && <Badge tone="warning">{w().secret}</Badge>}</span>
        {copied && <Badge tone="success">{t().copied}</Badge>}
        {item !== "url" && (
          <button
            type="button"
            class="button small"
            aria-label={`${shown ? w().hide : w().show}: ${title}`}
            onClick={() => setShown(!shown)}
          >
            {shown ? w().hide : w().show}
          </button>
        )}
        <button
          type="button"
          class="button small primary"
          aria-label={`${w().copy}: ${title}`}
          aria-disabled={busy}
          onClick={() => run(copy)}
        >
          {w().copy}
        </button>
      </div>
      <p class="hint">{hint}</p>
      {Boolean(error) && <p class="caution">{w().nothingCopied}</p>}
      <ErrorNote error={error} />
      {item === "prompt" && <Warning>{w().promptWarning}</Warning>}
      {shown && <Text label={title}>{text}</Text>}
    </li>
  );
}
