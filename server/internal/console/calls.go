package console

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/workbench"
)

// originID tells the console's calls from other calls of the host, and starts their ids.
const originID = "console"

var (
	readingTools = []string{"list_files", "read_file"} // which need no trust in the folder
	workingTools = []string{"write_file", "git_status", "git_diff", "git_log"}
)

func (f *Face) callTool(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	folder, err := f.Workspaces.Find(r.Context(), r.PathValue("workspace"))
	if err != nil {
		return err
	}
	return workbench.ServeCall(w, r, func(ctx context.Context, call workbench.Call) (string, runtime.ToolResult) {
		var refusal error
		if slices.Contains(workingTools, call.Name) {
			refusal = folder.CheckTrust()
		} else if !slices.Contains(readingTools, call.Name) {
			refusal = arenaerr.Validation.Errorf("the console calls only %s", strings.Join(slices.Concat(readingTools, workingTools), ", "))
		}
		if refusal != nil {
			return "", executor.Normalize(nil, refusal)
		}
		id := originID + ":" + call.ID
		result := f.call(ctx, folder.Dir, runtime.Call{ID: id, Name: call.Name, Params: call.Params})
		if call.Name == "read_file" && result.Success {
			result.Data = markEditable(result.Data)
		}
		return id, result
	})
}

func (f *Face) call(ctx context.Context, dir string, call runtime.Call) runtime.ToolResult {
	session, err := f.sessions.In(ctx, f.Host, dir, originID+"-")
	if err != nil {
		return executor.Normalize(nil, err)
	}
	call.Origin = executor.Origin{Kind: executor.FromHost, ID: originID}
	return session.Call(ctx, call)
}

// markEditable says whether saving the text that was read gives the file's very
// bytes, and with what before it. A file that was cut or decoded would lose some.
func markEditable(data json.RawMessage) json.RawMessage {
	var read object
	if json.Unmarshal(data, &read) != nil { // an image
		return data
	}
	content, _ := read["content"].(string)
	hash, _ := read["hash"].(string)
	for _, mark := range []string{"", "\uFEFF"} {
		if sum := sha256.Sum256([]byte(mark + content)); hash != "" && strings.HasPrefix(hex.EncodeToString(sum[:]), hash) {
			read["editable"], read["byteOrderMark"] = true, mark
			data, _ = json.Marshal(read) // it was JSON
		}
	}
	return data
}
