package interop_test

import "testing"

func TestAGUIClient(t *testing.T) {
	runSuite(t, "../../server/web/dist/sdk.js", "suite/ag-ui.test.js")
}

func TestAISDKClient(t *testing.T) {
	runSuite(t, "../../server/web/dist/sdk.js", "suite/ai-sdk.test.js")
}
