import { at, change } from "../api.js";
import { ActionButton, DialogButton, Field, type Values } from "../controls.js";
import { Badge, Card, Rows } from "../parts.js";
import { nameOf, type PageProps, type Workspace } from "../place.js";
import { w } from "../words/index.js";

// Windows' "Copy as path" puts quotes around it.
const add = ({ cwd = "", displayName, trusted }: Values) =>
  change("POST", "workspaces", { cwd: cwd.trim().replace(/^"(.*)"$/, "$1"), displayName, trusted: Boolean(trusted) });

export function Workspaces({ workspaces }: PageProps) {
  return (
    <Card
      title={w().folders}
      actions={
        <DialogButton label={w().addWorkspace} confirm={w().add} primary action={add}>
          <Field name="cwd" label={w().folder} hint={w().folderHint} required />
          <Field name="displayName" label={w().optionalName} />
          <label class="check">
            <input type="checkbox" name="trusted" />
            {w().trustIt}
          </label>
        </DialogButton>
      }
    >
      <Rows of={workspaces} empty="">
        {(workspace) => <Row key={workspace.id} workspace={workspace} />}
      </Rows>
    </Card>
  );
}

function Row({ workspace }: { workspace: Workspace }) {
  const { id, cwd, primary, trusted, removable } = workspace;
  const [name, path] = [nameOf(workspace), at`workspaces/${id}`];
  return (
    <li class="stack tight">
      <div class="line">
        <h3>{name}</h3>
        {primary && <Badge>{w().isDefault}</Badge>}
        <Badge tone={trusted ? "success" : "warning"}>{trusted ? w().trusted : w().untrusted}</Badge>
        <span class="line grow end">
          {!primary && (
            <ActionButton label={w().makeDefault} of={name} action={() => change("PUT", `${path}/primary`)} />
          )}
          <DialogButton
            label={trusted ? w().revokeTrust : w().grantTrust}
            of={name}
            danger={trusted}
            action={() => change(trusted ? "DELETE" : "PUT", `${path}/trust`)}
          >
            <p>{trusted ? w().revokeWarning : w().grantWarning}</p>
          </DialogButton>
          {removable && !primary && (
            <DialogButton label={w().remove} of={name} danger action={() => change("DELETE", path)}>
              <p>{w().removeWorkspaceWarning}</p>
            </DialogButton>
          )}
        </span>
      </div>
      <code class="muted">{cwd}</code>
    </li>
  );
}
