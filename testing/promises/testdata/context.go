// Package manual is what the manual's Go examples take for granted. Each is checked as the end of this file.
package manual

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/dashscope"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/fetch"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/observe/prometheus"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/client"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

var (
	address, arenaHome, dir, home, message, own, project, projectDir, sessionID string

	accounts interface {
		UserID(*http.Request) (string, error)
	}
	bill             observe.AdapterFunc
	box              *sandbox.Sandbox
	confirm          func(context.Context, string, json.RawMessage) bool
	ctx              context.Context
	db               store.Store
	err              error
	file             *os.File
	frozen           atomic.Bool
	host             *agent.Host
	library          *skill.Library
	logger           *slog.Logger
	m                model.Model
	mux              *http.ServeMux
	newEmptyDatabase func(*testing.T) string
	newTools         func() executor.ToolExecutor
	openMyStore      func(*testing.T, string) store.Store
	rt               *runtime.Runtime
	t                *testing.T
	tools            executor.ToolExecutor
	w, ws            *workspace.Workspace
)
