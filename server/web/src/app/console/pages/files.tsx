import { t } from "../../i18n/index.js";
import { navigate } from "../../state/router.js";
import { IconButton, Link } from "../../ui/buttons.js";
import { baseName, formatSize } from "../../ui/format.js";
import { useLoad } from "../../ui/hooks.js";
import { Icon } from "../../ui/icon.js";
import { callTool, hasCode } from "../api.js";
import { DialogButton, Field } from "../controls.js";
import { Loaded, Rows, Warning } from "../parts.js";
import { nameOf, type PageProps, parameter, pathTo, type Workspace } from "../place.js";
import { w } from "../words/index.js";
import { Editor } from "./editor.js";

interface Listing {
  entries: Array<{ path: string; type: string; size?: number }>;
  truncated?: boolean;
}

export function Files({ workspace }: PageProps) {
  const file = parameter("file");
  const steps = (file || parameter("folder")).split("/").filter(Boolean);
  const crumbs = [nameOf(workspace), ...steps].map((name, depth) => ({ name, path: steps.slice(0, depth).join("/") }));
  return (
    <>
      {!workspace.trusted && <Warning>{w().untrustedFiles}</Warning>}
      <nav class="crumbs" aria-label={w().path}>
        {crumbs.map(({ name, path }, depth) => (
          <Link
            key={path}
            href={pathTo("files", file && depth === steps.length ? { file } : { folder: path })}
            current={depth === steps.length}
          >
            {name}
          </Link>
        ))}
      </nav>
      {file ? <Editor key={file} workspace={workspace} path={file} /> : <Folder workspace={workspace} steps={steps} />}
    </>
  );
}

function Folder({ workspace, steps }: { workspace: Workspace; steps: string[] }) {
  const path = [".", ...steps].join("/");
  const listing = useLoad(path, (signal) =>
    callTool<Listing>(workspace.id, "list_files", { path, include_ignored: true }, signal),
  );
  const create = async (name: string) => {
    const file = [...steps, name.trim()].join("/");
    try {
      await callTool(workspace.id, "list_files", { path: file });
      throw new Error(w().nameTaken);
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
    }
    // The editor writes it, since an approval could not be answered behind this dialog.
    navigate(pathTo("files", { file, new: "1" }));
  };
  return (
    <div class="card stack">
      <div class="line">
        <small class="grow">{listing.value && w().entryCount(listing.value.entries.length)}</small>
        <IconButton icon="refresh" label={t().reload} onClick={listing.reload} />
        {workspace.trusted && (
          <DialogButton label={w().newFile} confirm={w().create} action={({ name = "" }) => create(name)}>
            <Field name="name" label={w().name} required />
          </DialogButton>
        )}
      </div>
      <Loaded of={listing}>
        {({ entries, truncated }) => (
          <>
            <Rows
              of={entries.toSorted((a, b) => Number(b.type === "folder") - Number(a.type === "folder"))}
              empty={t().emptyFolder}
            >
              {({ path, type, size }) => (
                <li key={path} class="line">
                  <Icon name={type === "folder" ? "folder" : "file"} />
                  <Link href={pathTo("files", { [type === "folder" ? type : "file"]: path })} class="grow entry">
                    {baseName(path)}
                  </Link>
                  {size !== undefined && <small>{formatSize(size)}</small>}
                </li>
              )}
            </Rows>
            {truncated && <Warning>{t().folderCut}</Warning>}
          </>
        )}
      </Loaded>
    </div>
  );
}
