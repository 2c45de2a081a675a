// Package config reads the command's settings from the environment and from .env
// files. It never changes the environment of the process.
package config

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"time"
)

const defaultMCPWait = 20 * time.Second

// Settings are the variables that are not the model's. A zero number leaves the
// choice to the library.
type Settings struct {
	environment
	equipment

	// Notices tell the user which names were ignored, and why.
	Notices []string

	Home             string
	Tenant           string
	SurvivePowerLoss bool

	PolicyFile  string
	PolicyNamed bool // by ARENA_POLICY, so it must exist
	SandboxOff  bool
	SandboxRead []string
	ApprovalTTL time.Duration
	Retention   time.Duration

	APIToken          string
	GatewayToken      string
	TokenRefreshLimit time.Duration
	AllowedHosts      []string
	AllowedOrigins    []string
	MaxConnections    int
	ViewPort          int
	ViewOrigin        string

	LocalSessionsPerMinute  int
	RemoteSessionsPerMinute int
	FailedSignInsPerMinute  int

	EmptyWorkspaces   bool
	WorkspaceMaxFiles int
	WorkspaceMaxBytes int64

	MaxSteps             int
	MaxIdenticalFailures int
	MaxTools             int
	MaxWidgets           int
	MCPWait              time.Duration
	Debug                bool

	Operations Operations

	userFileDir string // Home, unless the .env in here names another
}

// LoadUser is Load for a command that runs no model, and so has no use for a
// workspace's file.
func LoadUser() (*Settings, error) { return Load("") }

// Load reads and checks the settings for a workspace, which need not exist.
func Load(workspaceDir string) (*Settings, error) {
	s := &Settings{}
	if err := s.readFiles(workspaceDir); err != nil {
		return nil, err
	}
	read := parser{getenv: s.Getenv}
	s.Home = read.home()
	s.Tenant = read.tenant()
	s.SurvivePowerLoss = read.word("ARENA_DURABILITY", "process", "power") == "power"
	named := read.path("ARENA_POLICY", s.Getenv("ARENA_POLICY"))
	s.PolicyFile, s.PolicyNamed = cmp.Or(named, filepath.Join(s.Home, "policy.yaml")), named != ""
	s.SandboxOff = !read.boolean("ARENA_SANDBOX", true)
	s.SandboxRead = read.folders("ARENA_SANDBOX_READ")
	s.ApprovalTTL = read.duration("ARENA_APPROVAL_TTL")
	s.Retention = read.days("ARENA_RETENTION_DAYS")
	s.APIToken = cmp.Or(read.token("ARENA_TOKEN"), read.token("QWEN_SERVER_TOKEN"))
	s.TokenRefreshLimit = read.days("ARENA_TOKEN_REFRESH_DAYS")
	s.GatewayToken = read.token("ARENA_GATEWAY_TOKEN")
	s.AllowedHosts = read.list("ARENA_ALLOWED_HOSTS")
	s.AllowedOrigins = read.list("ARENA_ALLOWED_ORIGINS")
	s.MaxConnections = read.count("ARENA_MAX_CONNECTIONS", maxCount)
	if s.Getenv("ARENA_VIEW_PORT") != "0" { // any free port, as with --port
		s.ViewPort = read.count("ARENA_VIEW_PORT", math.MaxUint16)
	}
	s.ViewOrigin = s.Getenv("ARENA_VIEW_ORIGIN")
	s.LocalSessionsPerMinute = read.count("ARENA_LOCAL_SESSIONS_PER_MINUTE", maxCount)
	s.RemoteSessionsPerMinute = read.count("ARENA_REMOTE_SESSIONS_PER_MINUTE", maxCount)
	s.FailedSignInsPerMinute = read.count("ARENA_FAILED_SIGN_INS_PER_MINUTE", maxCount)
	s.EmptyWorkspaces = read.word("ARENA_SESSION_WORKSPACE_MODE", "copy", "empty") == "empty"
	s.WorkspaceMaxFiles = read.count("ARENA_WORKSPACE_MAX_FILES", maxCount)
	s.WorkspaceMaxBytes = int64(read.count("ARENA_WORKSPACE_MAX_MB", maxCount)) << 20
	s.MaxSteps = read.count("ARENA_MAX_STEPS", maxCount)
	s.MaxIdenticalFailures = read.count("ARENA_MAX_IDENTICAL_FAILURES", maxCount)
	s.MaxTools = read.count("ARENA_MAX_TOOLS", maxCount)
	s.MaxWidgets = read.count("ARENA_MAX_WIDGETS", maxCount)
	s.MCPWait = cmp.Or(read.duration("ARENA_MCP_WAIT"), defaultMCPWait)
	s.Operations = s.readOperations(&read)
	s.equipment = read.equipment(workspaceDir)
	s.Debug = read.boolean("ARENA_DEBUG", false)
	if read.err != nil {
		return nil, s.Locate(read.err)
	}
	return s, nil
}

func (s *Settings) readFiles(workspaceDir string) (err error) {
	read := parser{getenv: fromProcess}
	if s.userFileDir = read.home(); read.err != nil {
		return read.err
	}
	userPath, workspacePath := filepath.Join(s.userFileDir, ".env"), filepath.Join(workspaceDir, ".env")
	if s.user, err = readEnvFile(userPath); err != nil || workspaceDir == "" || sameFile(userPath, workspacePath) {
		return err
	}
	if s.workspace, err = readEnvFile(workspacePath); err != nil {
		return err
	}
	s.Notices = s.restrictWorkspace(workspacePath, userPath)
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// StorePath returns the tenant's database.
func (s *Settings) StorePath() string { return filepath.Join(s.tenantsDir(), s.Tenant, "arena.db") }

// SessionsDir returns the folder with the workspaces of the tenant's sessions.
func (s *Settings) SessionsDir() string { return filepath.Join(s.tenantsDir(), s.Tenant, "sessions") }

// CacheDir returns the folder with the tool caches of sandboxed commands.
func (s *Settings) CacheDir() string { return filepath.Join(s.Home, "cache", "sandbox") }

// OwnDirs returns the folders that no session may get a copy of. Those of the
// tenants and caches are named too, for a workspace that is the home itself.
func (s *Settings) OwnDirs() []string {
	return []string{s.Home, s.userFileDir, s.tenantsDir(), filepath.Dir(s.CacheDir())}
}

func (s *Settings) tenantsDir() string { return filepath.Join(s.Home, "tenants") }
