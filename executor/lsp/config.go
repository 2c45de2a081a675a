package lsp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	arenaerr "github.com/arena/arena/errors"
)

const maxConfigBytes = 128 << 10

// config says how to run one language server.
type config struct {
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Languages map[string]string `json:"languages"` // the protocol's language ids, by extension
	// ProjectFiles are the names of files whose change starts the server anew.
	ProjectFiles []string        `json:"projectFiles"`
	Options      json.RawMessage `json:"initializationOptions"`

	install string
}

func builtIn() map[string]config {
	return map[string]config{
		"typescript": {
			Command: "typescript-language-server", Args: []string{"--stdio"},
			Languages: map[string]string{
				".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
				".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
			},
			ProjectFiles: []string{"tsconfig.json", "jsconfig.json", "package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"},
			// The syntax server would answer, wrongly, while the project is still loading.
			Options: json.RawMessage(`{"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}}`),
			install: "npm install -g typescript-language-server typescript@5",
		},
		"go": {
			Command: "gopls", Languages: map[string]string{".go": "go"}, ProjectFiles: []string{"go.mod", "go.work", "go.sum"},
			Options: json.RawMessage(`{"pullDiagnostics": true}`),
			install: "go install golang.org/x/tools/gopls@latest",
		},
	}
}

func (c config) languageOf(file string) string { return c.Languages[strings.ToLower(path.Ext(file))] }

// configFor returns the server for a file. The user's come before the built-in ones.
func configFor(configFile, file string) (config, error) {
	own, err := readConfig(configFile)
	if err != nil {
		return config{}, arenaerr.Configuration.Errorf("%s: %w", configFile, err)
	}
	for _, servers := range []map[string]config{own, builtIn()} {
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			if servers[name].languageOf(file) != "" {
				return servers[name], nil
			}
		}
	}
	return config{}, arenaerr.Validation.Errorf("no language server is set up for %s: use search_files, or have the user add one to %s",
		path.Base(file), cmp.Or(configFile, "lsp.Options.ConfigFile"))
}

func readConfig(name string) (map[string]config, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if err != nil || len(text) > maxConfigBytes {
		return nil, cmp.Or(err, errors.New("it is larger than 128 KiB"))
	}
	if text = bytes.TrimPrefix(text, []byte("\uFEFF")); len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if text, err = hujson.Standardize(text); err != nil {
		return nil, err
	}
	var parsed struct{ Servers map[string]config }
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&parsed); err != nil {
		return nil, err
	}
	for name, c := range parsed.Servers {
		if c.Command == "" || len(c.Languages) == 0 {
			return nil, errors.New("the server " + name + ` needs a "command" and "languages", such as {".py": "python"}`)
		}
		for _, extension := range slices.Collect(maps.Keys(c.Languages)) {
			c.Languages["."+strings.ToLower(strings.TrimLeft(extension, "*."))] = c.Languages[extension]
		}
	}
	return parsed.Servers, nil
}
