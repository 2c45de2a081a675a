package skill

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const (
	fetchTimeout  = 2 * time.Minute
	maxFetchBytes = 64 << 20
	maxFetchFiles = 5000
)

// fetch writes the regular files of a repository below scratch, and returns where.
// There is no checkout, so no hook, filter, link or submodule has any effect.
func fetch(ctx context.Context, origin Origin, scratch string) (string, error) {
	if err := checkGitOrigin(origin); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout,
		arenaerr.Timeout.Errorf("the repository took more than %s to fetch: clone it yourself and import the folder", fetchTimeout))
	defer cancel()
	repository := filepath.Join(scratch, "repository")
	if err := clone(ctx, origin, repository); err != nil {
		return "", err
	}
	// A skill at the root is checked against its folder's name.
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(slashed(origin.Location), ":", "/")), ".git")
	if !filepath.IsLocal(name) {
		name = "skill"
	}
	tree := filepath.Join(scratch, "tree", name)
	return tree, extract(ctx, repository, origin.Subfolder, tree)
}

func checkGitOrigin(origin Origin) error {
	location := origin.Location
	parsed, err := url.Parse(location)
	switch {
	case len(location) > 2048 || len(origin.Ref) > 255:
		return arenaerr.Limit.Errorf("a Git URL may have 2048 bytes, and a branch or tag 255")
	case strings.HasPrefix(origin.Ref, "-"):
		return arenaerr.Validation.Errorf("%q is not the name of a branch or tag", origin.Ref)
	case filepath.IsAbs(location), regexp.MustCompile(`^\w[\w.-]*@\w[\w.-]*:[\w/~][\w./~-]*$`).MatchString(location):
		return nil
	case err != nil || !slices.Contains([]string{"https", "ssh", "file"}, parsed.Scheme) ||
		strings.HasPrefix(parsed.Host, "-") || strings.HasPrefix(parsed.User.String(), "-"):
		return arenaerr.Validation.Errorf("give the repository as https://host/path, ssh://host/path, user@host:path or an absolute path")
	}
	if _, hasPassword := parsed.User.Password(); hasPassword || parsed.User != nil && parsed.Scheme != "ssh" {
		return arenaerr.Validation.Errorf("the URL is stored and shown, so leave credentials out of it: use a Git credential helper or SSH")
	}
	return nil
}

// clone stops Git once the download outgrows the limit, for which Git has no option.
func clone(ctx context.Context, origin Origin, repository string) error {
	ctx, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop(nil)
	watcher.Go(func() {
		for tick := time.Tick(100 * time.Millisecond); sizeOf(repository) <= maxFetchBytes; {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
		stop(tooMuchToFetch())
	})
	args := []string{"clone", "--quiet", "--bare", "--no-local", "--depth=1", "--no-tags", "--template="}
	if origin.Ref != "" {
		args = append(args, "--branch="+origin.Ref)
	}
	_, err := runGit(ctx, filepath.Dir(repository), "", append(args, "--", origin.Location, repository)...)
	return err
}

func tooMuchToFetch() error {
	return arenaerr.Limit.Errorf("the repository has more than %d MiB or %d files: clone it yourself and import the skill's folder", maxFetchBytes>>20, maxFetchFiles)
}

func sizeOf(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil { // files come and go while Git works
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

func extract(ctx context.Context, repository, subfolder, tree string) error {
	listing, err := runGit(ctx, repository, "", "--git-dir=.", "ls-tree", "-r", "-z", "--long", "HEAD", "--", path.Clean(subfolder))
	if err != nil {
		return err
	}
	var files []File
	var wanted strings.Builder
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		var mode, id string
		var size int
		if _, err := fmt.Sscanf(about, "%s blob %s %d", &mode, &id, &size); err != nil || !strings.HasPrefix(mode, "100") {
			continue
		}
		if files = append(files, File{Path: name, Size: size, Executable: mode == "100755"}); len(files) > maxFetchFiles || size > maxFetchBytes {
			return tooMuchToFetch()
		}
		wanted.WriteString(id + "\n")
	}
	blobs, err := runGit(ctx, repository, wanted.String(), "--git-dir=.", "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, file := range files { // each is a header line, the content and a line break
		if _, blobs, _ = bytes.Cut(blobs, []byte("\n")); len(blobs) <= file.Size {
			return arenaerr.Execution.Errorf("the repository lacks the content of %q", file.Path)
		}
		if err := writeFile(tree, file.Path, blobs[:file.Size], file.Executable); err != nil {
			return arenaerr.From(err, arenaerr.Storage)
		}
		blobs = blobs[file.Size+1:]
	}
	return nil
}

func runGit(ctx context.Context, dir, input string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_SSL_") || strings.HasPrefix(entry, "ARENA_")
	}), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		"GIT_SSH_COMMAND=ssh -o BatchMode=yes", "GIT_ALLOW_PROTOCOL=https:ssh:file", "GIT_LITERAL_PATHSPECS=1")
	stdout, stderr := &cappedBuffer{limit: maxFetchBytes}, &cappedBuffer{limit: 64 << 10}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(input), stdout, stderr, time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, arenaerr.From(context.Cause(ctx), arenaerr.Cancelled)
	case stdout.full:
		return nil, tooMuchToFetch()
	case errors.Is(err, exec.ErrNotFound):
		return nil, arenaerr.Configuration.Errorf("importing from a URL needs git: install it, or import a folder")
	case err != nil:
		return nil, arenaerr.Execution.Errorf("git could not fetch the repository (%w): %s", err, clip(oneLine(string(stderr.data)), 500))
	}
	return stdout.data, nil
}

type cappedBuffer struct {
	data  []byte
	limit int
	full  bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.full = len(b.data)+len(p) > b.limit; b.full {
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
