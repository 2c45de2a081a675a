package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
)

// minHiddenBytes keeps a trivial key from masking ordinary words.
const minHiddenBytes = 6

// newLogger returns a log for a server, or where the settings ask for one. Any other
// command speaks to a person, in notices.
func newLogger(settings *config.Settings, isServer bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if settings.Debug {
		options.Level = slog.LevelDebug
	}
	mask := masking(settings.Secrets())
	switch out := (hider{terminal.Stderr, mask}); {
	case settings.Operations.JSONLogs:
		return slog.New(slog.NewJSONHandler(out, options))
	case isServer || settings.Debug:
		return slog.New(slog.NewTextHandler(out, options))
	}
	return slog.New(notifier{mask: mask})
}

func masking(secrets []string) *strings.Replacer {
	var pairs []string
	// One may be the start of another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if quoted := strconv.Quote(secret); len(secret) >= minHiddenBytes {
			pairs = append(pairs, quoted[1:len(quoted)-1], "[redacted]", secret, "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// hider masks secrets in lines, which a log's handler writes whole.
type hider struct {
	out  io.Writer
	mask *strings.Replacer
}

func (h hider) Write(line []byte) (int, error) {
	_, err := io.WriteString(h.out, h.mask.Replace(string(line)))
	return len(line), err
}

// notifier is a log's handler that makes a notice of each record.
type notifier struct {
	mask  *strings.Replacer
	attrs []slog.Attr
}

func (notifier) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (n notifier) WithAttrs(attrs []slog.Attr) slog.Handler {
	return notifier{n.mask, slices.Concat(n.attrs, attrs)}
}

func (n notifier) WithGroup(string) slog.Handler { return n }

func (n notifier) Handle(_ context.Context, record slog.Record) error {
	parts := []string{record.Message}
	for _, attr := range slices.Concat(n.attrs, slices.Collect(record.Attrs)) {
		parts = append(parts, fmt.Sprintf("%s: %v", attr.Key, attr.Value.Resolve()))
	}
	terminal.Notify("%s", n.mask.Replace(strings.Join(parts, "; ")))
	return nil
}
