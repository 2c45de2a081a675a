package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/datafile"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
)

const (
	summaryRows  = 5
	summaryBytes = 2000
)

// sourceSummary tells the model what a data file holds.
type sourceSummary struct {
	Columns   []string          `json:"columns"`
	RowCount  int               `json:"rowCount"`
	FirstRows []json.RawMessage `json:"firstRows"`
	Note      string            `json:"note,omitempty"`
}

// fillRows puts a snapshot of the source into the props of a table or chart.
func (d display) fillRows(ctx context.Context, widgetType string, props widgets.Props) (*sourceSummary, error) {
	if gjson.GetBytes(props["rows"], "0").Exists() {
		return nil, widgets.Invalid("rows", "give rows or source, not both")
	}
	if err := widgets.CheckMeaning(widgetType, props); err != nil {
		return nil, err
	}
	var source struct {
		datafile.Source
		AllColumns bool `json:"allColumns,omitempty"`
	}
	if err := json.Unmarshal(props["source"], &source); err != nil {
		return nil, widgets.Invalid("source.headerRow", "must be a line's number, such as 3") // the schema also passes 3.0
	}
	file, _, err := d.openShown(ctx, source.Path)
	if err != nil {
		return nil, fmt.Errorf("source.path: %w", err)
	}
	defer file.Close()
	wanted := wantedColumns(props)
	table, err := datafile.Read(file, source.Source, wanted)
	if err != nil {
		return nil, fmt.Errorf("source: %w", err)
	}
	if source.AllColumns = len(wanted) == 0; source.AllColumns {
		columns := make([]map[string]string, len(table.Headers))
		for i, header := range table.Headers {
			columns[i] = map[string]string{"key": header}
		}
		props["columns"] = toJSON(columns)
	}
	props["source"], props["rows"] = toJSON(source), table.Rows
	return summarize(table), nil
}

// wantedColumns returns what a table's columns or a chart's axes ask of a file.
func wantedColumns(props widgets.Props) (wanted []datafile.Column) {
	if x := props["x"]; x != nil {
		wanted = append(wanted, datafile.Column{Key: gjson.ParseBytes(x).Str, Field: "x"})
	}
	for _, list := range []string{"columns", "series"} {
		for i, key := range widgets.Keys(props[list]) {
			wanted = append(wanted, datafile.Column{Key: key, Numeric: list == "series", Field: fmt.Sprintf("%s[%d].key", list, i)})
		}
	}
	return wanted
}

func summarize(table datafile.Table) *sourceSummary {
	const maxHeaderBytes = 200
	summary := &sourceSummary{RowCount: table.Count, Note: table.Note, FirstRows: []json.RawMessage{}}
	for _, header := range table.Headers {
		header, _ = widgets.Head(header, maxHeaderBytes)
		summary.Columns = append(summary.Columns, header)
	}
	size := 0
	for _, row := range gjson.ParseBytes(table.Rows).ForEach {
		if size += len(row.Raw); size > summaryBytes || len(summary.FirstRows) == summaryRows {
			break
		}
		summary.FirstRows = append(summary.FirstRows, json.RawMessage(row.Raw))
	}
	return summary
}

// fillFile puts the facts about a file into the props that name it.
func (d display) fillFile(ctx context.Context, props widgets.Props) error {
	file, rel, err := d.openShown(ctx, gjson.ParseBytes(props["path"]).Str)
	if err != nil {
		return fmt.Errorf("path: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return unreadable(rel, err)
	}
	const signatureBytes = 32
	head, err := io.ReadAll(io.LimitReader(file, signatureBytes))
	if err != nil {
		return unreadable(rel, err)
	}
	props["path"], props["name"] = toJSON(rel), toJSON(path.Base(rel))
	props["mimeType"], props["size"] = toJSON(workspace.MediaType(rel, head)), toJSON(info.Size())
	return nil
}

// openShown opens a file that a widget is to show, and returns its resolved path.
// A nested read_file has the policy judge it, or widgets would be a way around a rule.
func (d display) openShown(ctx context.Context, given string) (file *os.File, rel string, err error) {
	w, err := toolkit.Workspace(ctx, d.options.Workspace)
	if err != nil {
		return nil, "", err
	}
	if rel, err = w.Resolve(given); err != nil {
		return nil, "", err
	}
	if rel != "." && !workspace.Servable(rel) || namesHidden(w, given) {
		return nil, "", arenaerr.Denied.Errorf("%s cannot be shown: files and folders whose names start with a dot are never sent to the user", given)
	}
	err = executor.CallFrom(ctx).Tool(ctx, readFileName, pathArgs{Path: given}).Err()
	if errors.Is(err, arenaerr.UnknownTool) {
		return nil, "", arenaerr.Denied.Errorf("%s cannot be shown, since there is no %s tool here", given, readFileName)
	} else if err != nil {
		return nil, "", err
	}
	if file, err = w.Open(rel); err != nil {
		return nil, "", err
	}
	if now, _ := w.Resolve(given); now != rel { // an approval may have taken long
		_ = file.Close()
		return nil, "", arenaerr.Conflict.Errorf("%s has become a link to another file; try again", given)
	}
	return file, rel, nil
}

// namesHidden looks at a path as it is written, below the workspace.
func namesHidden(w *workspace.Workspace, given string) bool {
	named := filepath.Clean(given)
	if filepath.IsAbs(named) {
		named, _ = filepath.Rel(w.Home(), named)
	}
	return named != "." && filepath.IsLocal(named) && !workspace.Servable(strings.TrimPrefix(filepath.ToSlash(named), "~/"))
}
