package interop_test

import "testing"

func TestDaemonClient(t *testing.T) {
	runSuite(t, "../../server/web/dist/sdk.js", "suite/daemon.test.js")
}
