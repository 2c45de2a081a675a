// Package pgtest runs a real PostgreSQL on loopback for this module's own tests,
// and a proxy that breaks connections to it. It is no part of the promised API.
//
//	url := pgtest.Start(t).NewDatabase(t)
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is in every URL that this package returns. The server asks for it.
const Password = "pgtest-made-up-password"

const patience = time.Minute

// Server is a database server in a temporary folder, which goes when its test ends.
type Server struct {
	t         testing.TB
	programs  string // the folder that has them
	dir       string
	port      string
	settings  []string
	databases atomic.Int64

	process *exec.Cmd // nil while stopped
	exited  chan struct{}
}

// Start creates a server and starts it, with settings such as "fsync=on". By default
// it does not wait for the disk, which only a power cut would show. Without
// PostgreSQL the test is skipped, or fails under CI=true.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{t: t, programs: findPrograms(t), port: freePort(t), settings: settings}
	var err error
	s.dir, err = os.MkdirTemp("", "pgtest") // another user cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() {
		s.Crash()
		must(t, os.RemoveAll(s.dir))
	})
	passwordFile := filepath.Join(s.dir, "password")
	must(t, os.WriteFile(passwordFile, []byte(Password), 0o600))
	must(t, handOver(s.dir, passwordFile))
	s.run("initdb", "-D", "data", "-U", "arena", "--pwfile", passwordFile, "--auth=password", "--no-sync", "--no-locale", "-E", "UTF8")
	s.Resume()
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func findPrograms(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // fails only for a malformed pattern
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 && os.Getenv("CI") == "true" {
		t.Fatal("PostgreSQL is not installed")
	} else if len(found) == 0 {
		t.Skip("PostgreSQL is not installed")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	must(t, err)
	return filepath.Dir(initdb)
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, program), args...)
	cmd.Dir = s.dir
	confine(cmd)
	return cmd
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// Resume starts a stopped server on the same port, and returns once it answers.
func (s *Server) Resume() {
	s.t.Helper()
	args := []string{"-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", ""}
	for _, setting := range append([]string{"fsync=off", "shared_buffers=32MB", "max_connections=200"}, s.settings...) {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	must(s.t, err)
	defer log.Close()
	process, exited := s.command("postgres", args...), make(chan struct{})
	process.Stderr = log
	must(s.t, process.Start())
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // its log tells
		close(exited)
	}()
	for deadline := time.After(patience); execute(s.url("postgres"), "SELECT") != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
			s.process = nil
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		s.t.Fatalf("PostgreSQL did not start:\n%s", output)
	}
}

// Stop shuts the server down in good order, ending its connections.
func (s *Server) Stop() { s.halt(syscall.SIGINT) }

// Crash ends the server at once, so that it must recover from its log.
func (s *Server) Crash() { s.halt(syscall.SIGQUIT) }

func (s *Server) halt(signal os.Signal) {
	if s.process != nil {
		if err := s.process.Process.Signal(signal); err != nil { // it has ended, or this is Windows
			_ = s.process.Process.Kill()
		}
		<-s.exited
		s.process = nil
	}
}

// PID returns the id of the running server's main process.
func (s *Server) PID() int { return s.process.Process.Pid }

// NewDatabase returns the URL of a new, empty database.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	Exec(t, s.url("postgres"), "CREATE DATABASE "+name)
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://arena:%s@127.0.0.1:%s/%s?sslmode=disable", Password, s.port, database)
}

// Exec runs statements in the database at url.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	must(t, execute(url, statements))
}

func execute(url, statements string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}
