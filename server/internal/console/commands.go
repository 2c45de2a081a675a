package console

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/server/internal/auth"
)

const pageBytes = 256 << 10

func (f *Face) listCommands(*http.Request) (any, error) {
	type row struct {
		command.Info
		Workspace string `json:"workspace"`
	}
	rows := []row{}
	for _, info := range slices.Backward(f.Gateway.Commands.All()) {
		if info.Kind != command.Text {
			rows = append(rows, row{info, info.Owner})
		}
	}
	return object{"commands": rows}, nil
}

func (f *Face) commandOf(r *http.Request) (command.Info, error) {
	for _, info := range f.Gateway.Commands.All() {
		if info.ID == r.PathValue("command") {
			return info, nil
		}
	}
	return command.Info{}, arenaerr.NotFound.Errorf("no command has the id %.100q, or its output is no longer kept", r.PathValue("command"))
}

// readOutput returns the page at an offset, or without one the last.
func (f *Face) readOutput(r *http.Request) (any, error) {
	info, err := f.commandOf(r)
	if err != nil {
		return nil, err
	}
	read := func(offset int64) (command.Page, error) {
		return f.Gateway.Commands.Read(r.Context(), info.Owner, info.ID, command.Range{Offset: offset, Limit: pageBytes})
	}
	if given := r.URL.Query().Get("offset"); given != "" {
		offset, err := strconv.ParseInt(given, 10, 64)
		if err != nil {
			return nil, arenaerr.Validation.Errorf("offset must be a page's next_offset")
		}
		return read(offset)
	}
	start := max(0, info.TotalBytes-pageBytes)
	for offset := start; ; offset++ { // to where a character begins
		if page, err := read(offset); !errors.Is(err, arenaerr.Validation) || offset == start+utf8.UTFMax {
			return page, err
		}
	}
}

func (f *Face) downloadOutput(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	info, err := f.commandOf(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+info.ID+`.txt"`)
	w.Header().Set("Cache-Control", "no-store")
	for page := (command.Page{HasMore: true}); page.HasMore && page.NextOffset < info.TotalBytes; {
		if page, err = f.Gateway.Commands.Read(r.Context(), info.Owner, info.ID, command.Range{Offset: page.NextOffset, Limit: pageBytes}); err != nil {
			return err
		}
		if _, err := io.WriteString(w, page.Output); err != nil {
			return err
		}
	}
	return nil
}

// stopCommand works in a workspace that has since been removed, or lost its trust.
func (f *Face) stopCommand(r *http.Request) (any, error) {
	info, err := f.commandOf(r)
	if err != nil {
		return nil, err
	}
	params, _ := json.Marshal(object{"command_id": info.ID}) // of one string
	err = f.call(r.Context(), info.Owner, runtime.Call{Name: "stop_command", Params: params}).Err()
	if errors.Is(err, arenaerr.Waiting) {
		return object{"status": "pending"}, nil
	}
	return nil, err
}
