import { useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { Facts } from "../../ui/facts.js";
import { ErrorNote } from "../../ui/notes.js";
import { change, usePoll } from "../api.js";
import { ActionButton, Choice, Field, Form } from "../controls.js";
import { Badge, Card, Loaded, Log, Warning } from "../parts.js";
import { w } from "../words/index.js";
import { SettingRows } from "./settings.js";

type Mode = "quick" | "named" | "token";

export interface TunnelState {
  status: {
    state: "stopped" | "starting" | "connected" | "failed";
    mode?: Mode;
    name?: string;
    pid?: number;
    host?: string;
    cause?: string;
  };
  log: string[];
  others: number[];
  target: string;
  kept: { mode: Mode; name: string; hasToken: boolean };
}

const tones = { stopped: undefined, starting: "warning", connected: "success", failed: "danger" } as const;

export function Tunnel() {
  const tunnel = usePoll<TunnelState>("tunnel", 1000);
  return (
    <Loaded of={tunnel}>
      {({ status, log, others, target, kept }) => (
        <>
          {others.length > 0 && <Warning>{w().foreign(others.join(", "))}</Warning>}
          <Card
            title="cloudflared"
            actions={
              <>
                <span role="status">
                  <Badge tone={tones[status.state]}>{w().tunnelStates[status.state]}</Badge>
                </span>
                {status.pid && <ActionButton label={t().stop} action={() => change("POST", "tunnel/stop")} />}
              </>
            }
          >
            <ErrorNote error={status.cause} />
            {status.pid ? (
              <Facts
                facts={[
                  [w().mode, status.mode && w().modes[status.mode]],
                  [w().name, status.name],
                  [w().publicUrl, status.host && `https://${status.host}/mcp`],
                  [w().target, target],
                  [w().process, status.pid],
                ]}
              />
            ) : (
              <Start kept={kept} />
            )}
            {status.pid && status.mode === "quick" && <Warning>{w().noStreams}</Warning>}
            {log.length > 0 && <Log label={w().log} text={log.join("\n")} />}
          </Card>
          <Card title={w().ownHost}>
            <p class="hint">{w().ownHostHint}</p>
            <SettingRows only={["ARENA_GATEWAY_PUBLIC_HOST", "ARENA_GATEWAY_PORT"]} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Start({ kept }: Pick<TunnelState, "kept">) {
  const [mode, setMode] = useState(kept.mode);
  const start = async (values: object) => {
    await change("POST", "tunnel/start", { ...values, mode });
    document.querySelector("main")?.focus(); // This form is about to go.
  };
  return (
    <Form submit={w().start} onSubmit={start}>
      <Choice label={w().mode} options={w().modes} value={mode} onChange={setMode} />
      <p class="hint">{w().modeHints[mode]}</p>
      {mode === "quick" && <Warning>{w().noStreams}</Warning>}
      {mode === "named" && <Field name="name" label={w().tunnelName} value={kept.name} required />}
      {mode === "token" && (
        <Field
          name="token"
          label={w().tunnelToken}
          hint={kept.hasToken ? w().tokenKept : undefined}
          required={!kept.hasToken}
          secret
        />
      )}
      {mode === "token" && kept.hasToken && (
        <ActionButton label={w().forgetToken} action={() => change("DELETE", "tunnel/token")} />
      )}
    </Form>
  );
}
