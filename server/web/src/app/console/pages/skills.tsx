import { useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { Revealed } from "../../requests/revealed.js";
import { navigate } from "../../state/router.js";
import { Link } from "../../ui/buttons.js";
import { formatSize } from "../../ui/format.js";
import { useLoad } from "../../ui/hooks.js";
import { at, change, get, usePoll } from "../api.js";
import { ActionButton, Choice, DialogButton, Field } from "../controls.js";
import { Badge, Card, FoldRow, Loaded, Rows, Text, Warning } from "../parts.js";
import { type PageProps, parameter, pathTo } from "../place.js";
import { Whole } from "../whole.js";
import { w } from "../words/index.js";

interface Imported {
  name: string;
  description?: string;
  origin: { method: "copy" | "link" | "git"; location: string };
  enabled: boolean;
  status: "pending" | "approved" | "changed" | "broken";
  problem?: string;
  hash?: string;
  files?: Array<{ path: string; size: number; executable?: boolean; binary?: boolean; text?: string }>;
}

interface Problem {
  source: string;
  message: string;
}

interface Listing {
  inUse: Array<{ name: string; description: string; path?: string; body: string }>;
  imported: Imported[];
  problems: Problem[];
}

const tones = { pending: "warning", approved: "success", changed: "warning", broken: "danger" } as const;

export function Skills({ workspace }: PageProps) {
  const listing = usePoll<Listing>(at`workspaces/${workspace.id}/skills`, 5000);
  const [skipped, setSkipped] = useState<Problem[]>([]);
  if (parameter("skill")) return <Review name={parameter("skill")} />;
  return (
    <Loaded of={listing}>
      {({ inUse, imported, problems }) => (
        <>
          {[...skipped, ...problems].map(({ source, message }) => (
            <Warning key={source + message}>{`${source}: ${message}`}</Warning>
          ))}
          <Card title={w().imported} actions={<Import onSkipped={setSkipped} />}>
            <Rows of={imported} empty={w().noImports}>
              {(skill) => <Row key={skill.name} skill={skill} />}
            </Rows>
          </Card>
          <Card title={w().inUse}>
            <Rows of={inUse} empty={w().noSkills}>
              {({ name, description, path, body }) => (
                <FoldRow key={name} name={name} about={<small class="grow ellipsis gist">{description}</small>}>
                  <p class="hint">{path}</p>
                  <Text label={name}>{body}</Text>
                </FoldRow>
              )}
            </Rows>
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Import({ onSkipped }: { onSkipped: (problems: Problem[]) => void }) {
  const [method, setMethod] = useState<Imported["origin"]["method"]>("copy");
  const send = async (origin: object) =>
    onSkipped((await change<Listing>("POST", "skills", { ...origin, method })).problems);
  return (
    <DialogButton label={w().importSkills} confirm={w().import} primary action={send}>
      <Choice label={w().importSkills} options={w().methods} value={method} onChange={setMethod} />
      <Field
        name="location"
        label={method === "git" ? w().gitUrl : w().folder}
        hint={w().methodHints[method]}
        required
      />
      {method === "git" && <Field name="ref" label={w().gitRef} />}
      {method === "git" && <Field name="subfolder" label={w().subfolder} />}
    </DialogButton>
  );
}

function Row({ skill: { name, description, origin, enabled, status, problem } }: { skill: Imported }) {
  const path = at`skills/${name}`;
  const isOff = status === "approved" && !enabled;
  return (
    <li class="stack tight">
      <div class="line">
        <h3>{name}</h3>
        <Badge tone={isOff ? undefined : tones[status]}>{isOff ? w().off : w().skillStates[status]}</Badge>
        <span class="line grow end">
          {status !== "broken" && (
            <Link href={pathTo("skills", { skill: name })} class="button small">
              {w().review} <span class="visually-hidden">{name}</span>
            </Link>
          )}
          {status === "approved" && (
            <ActionButton
              label={enabled ? w().turnOff : w().turnOn}
              of={name}
              action={() => change("PATCH", path, { enabled: !enabled })}
            />
          )}
          <DialogButton label={w().remove} of={name} danger action={() => change("DELETE", path)}>
            <p>{w().removeSkillWarning}</p>
          </DialogButton>
        </span>
      </div>
      <p>{problem ?? description}</p>
      <small>{`${w().methods[origin.method]} · ${origin.location}`}</small>
    </li>
  );
}

/** It is loaded once, so that what is approved is what was read. The button comes after every file. */
function Review({ name }: { name: string }) {
  const path = at`skills/${name}`;
  const loaded = useLoad(path, (signal) => get<Imported>(path, signal));
  const approve = async (hash?: string) => {
    await change("PATCH", path, { approve: hash });
    navigate(pathTo("skills"));
  };
  return (
    <Card title={`${w().review}: ${name}`} actions={<Link href={pathTo("skills")}>{t().back}</Link>}>
      <Loaded of={loaded}>
        {({ files = [], hash, status }) => (
          <>
            <p class="hint">{w().reviewHint}</p>
            {files.map(({ path, size, executable, binary, text = "" }) => (
              <div class="stack tight" key={path}>
                <div class="line">
                  <h3 class="grow">
                    <Revealed text={path} />
                  </h3>
                  {executable && <Badge tone="warning">{w().executable}</Badge>}
                  {binary && <Badge tone="warning">{w().binary}</Badge>}
                  <small>{formatSize(size)}</small>
                </div>
                {!binary && <Whole text={text} />}
              </div>
            ))}
            {status !== "approved" && (
              <div class="line end">
                <ActionButton label={w().approveSkill} primary action={() => approve(hash)} />
              </div>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
