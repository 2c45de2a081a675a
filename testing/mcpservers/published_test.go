package mcpservers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestEverything(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "not-for-servers")
	server := published(t, "everything", "stdio")
	server.Env = map[string]string{"OWN": "for-this-server"}
	w := converse(t, server,
		step{"echo", `{"message":"héllo"}`, "héllo"},
		step{"get-sum", `{"a":2,"b":40}`, "42"},
		step{"get-sum", `{"a":2}`, `"status":"error"`},
		step{"get-env", `{}`, "for-this-server"},
		step{"get-tiny-image", `{}`, "[image/png"},
		step{"get-structured-content", `{"location":"Chicago"}`, "temperature"},
		step{"get-resource-links", `{"count":2}`, "[link to resource demo://"},
		step{"get-resource-reference", `{"resourceType":"Text","resourceId":1}`, "[resource demo://"},
		step{"resources", `{}`, "resourceTemplates"},
		step{"resources", `{"uri":"demo://resource/dynamic/text/3"}`, "Resource 3"},
		step{"trigger-long-running-operation", `{"duration":0.2,"steps":2}`, "completed"},
		step{"trigger-elicitation-request", `{}`, "Name: Ada"})
	w.expectSent("data:image/png;base64,", true)
	w.expectSent("not-for-servers", false)
}

func TestFilesystem(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	file := filepath.Join(dir, "note.txt")
	w := converse(t, published(t, "filesystem", dir),
		step{"write_file", fmt.Sprintf(`{"path":%q,"content":"one"}`, file), "note.txt"},
		step{"edit_file", fmt.Sprintf(`{"path":%q,"edits":[{"oldText":"one","newText":"two"}]}`, file), "+two"},
		step{"read_text_file", fmt.Sprintf(`{"path":%q}`, file), `"two"`},
		step{"list_directory", fmt.Sprintf(`{"path":%q}`, dir), "note.txt"},
		step{"read_text_file", fmt.Sprintf(`{"path":%q}`, file+".absent"), `"status":"error"`})
	if content, err := os.ReadFile(file); string(content) != "two" {
		t.Errorf("the file holds %q, %v", content, err)
	}
	for name, readOnly := range map[string]bool{"mcp_filesystem_read_text_file": true, "mcp_filesystem_write_file": false} {
		if route, _ := w.host.Tools().Route(name); route.Tool.Hints.ReadOnly != readOnly || route.Tool.Hints.Destructive == readOnly {
			t.Errorf("%s has the hints %+v", name, route.Tool.Hints)
		}
	}
}
