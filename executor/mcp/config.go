package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/arena/arena/executor/trust"
)

// Server says how to reach one server: by Command or by URL. It prints and logs as
// its name alone, since the rest may hold secrets.
type Server struct {
	Name     string
	File     string // where it is configured; servers of different files share no pins
	Disabled bool

	Command string
	Args    []string
	Env     map[string]string // added to a clean environment
	Dir     string            // empty is this process's

	URL     string
	Headers map[string]string
	SSE     bool // the URL speaks the older HTTP+SSE transport

	expanded map[string]string // the values that went into the fields, by placeholder
}

// String returns the server's name.
func (s Server) String() string { return s.Name }

// LogValue returns the server's name.
func (s Server) LogValue() slog.Value { return slog.StringValue(s.Name) }

// Diagnostic says what is wrong with a file, a server or a tool.
type Diagnostic struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Server  string `json:"server,omitempty"`
	Tool    string `json:"tool,omitempty"` // as its server names it
	Message string `json:"message"`
}

// String returns the diagnostic as one line.
func (d Diagnostic) String() string {
	text := d.Message
	if d.Tool != "" {
		text = fmt.Sprintf("tool %.200q: %s", d.Tool, text)
	}
	if d.Server != "" {
		text = fmt.Sprintf("server %.200q: %s", d.Server, text)
	}
	switch {
	case d.Line > 0:
		return fmt.Sprintf("%s:%d: %s", d.File, d.Line, text)
	case d.File != "":
		return d.File + ": " + text
	}
	return text
}

// Config is the servers that can be used, and why others cannot.
type Config struct {
	Servers     []Server
	Diagnostics []Diagnostic
}

// LoadOptions say where to look for servers. All may be left out.
type LoadOptions struct {
	// Home is a folder whose mcp.json is the user's own, and so trusted.
	Home string
	// Workspace is a project's folder. Its .arena/mcp.json, .mcp.json and mcp.json
	// are used only while they are pinned in Pins, under their absolute paths.
	Workspace string
	Pins      *trust.Pins
	// Getenv gives the values of placeholders. Nil is os.Getenv.
	Getenv func(name string) string
}

// Load reads the files that exist. Of two servers with one name, the first is used,
// so a project cannot replace one of the user's own.
func Load(ctx context.Context, options LoadOptions) Config {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	var config Config
	own := ""
	if options.Home != "" {
		own = absolute(options.Home, "mcp.json")
		config.add(options.read(ctx, own, true))
	}
	for _, name := range []string{".arena/mcp.json", ".mcp.json", "mcp.json"} {
		if file := absolute(options.Workspace, name); options.Workspace != "" && file != own {
			config.add(options.read(ctx, file, false))
		}
	}
	return config
}

func absolute(dir, name string) string {
	path := filepath.Join(dir, name)
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func (c *Config) add(other Config) {
	c.Diagnostics = append(c.Diagnostics, other.Diagnostics...)
	for _, server := range other.Servers {
		if i := slices.IndexFunc(c.Servers, func(s Server) bool { return s.Name == server.Name }); i >= 0 {
			c.Diagnostics = append(c.Diagnostics, Diagnostic{
				File: server.File, Server: server.Name, Message: "an earlier entry of " + c.Servers[i].File + " has this name: rename one of them",
			})
		} else {
			c.Servers = append(c.Servers, server)
		}
	}
}

func unusable(file string, line int, message string) Config {
	return Config{Diagnostics: []Diagnostic{{File: file, Line: line, Message: message}}}
}

func (o LoadOptions) read(ctx context.Context, file string, trusted bool) Config {
	data, err := readFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}
	} else if err != nil {
		return unusable(file, 0, err.Error())
	}
	config := o.parse(file, data)
	if trusted || len(config.Servers) == 0 {
		return config
	}
	if o.Pins != nil {
		if change, err := o.Pins.Check(ctx, file, data); err != nil {
			return unusable(file, 0, err.Error())
		} else if change == nil {
			return config
		}
	}
	return unusable(file, 0, "this file of the project is new or has changed, so its servers are not started: review it with `arena trust`")
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // opening a pipe would block
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if len(data) > maxConfigBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d KiB", maxConfigBytes>>10)
	}
	return data, err
}
