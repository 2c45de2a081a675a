package arenabin

import (
	"os/exec"
	"testing"
)

// Chromium returns the browser to test with, as [Require] would have it. It prefers
// the headless shell, which spends nothing on drawing windows and toolbars.
func Chromium(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("chromium-headless-shell"); err == nil {
		return path
	}
	Require(t, "chromium")
	path, _ := exec.LookPath("chromium") // Require has found it
	return path
}
