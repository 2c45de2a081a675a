package registry_test

import (
	"testing"

	"github.com/arena/arena/registry"
)

func TestSearch(t *testing.T) {
	tools := []registry.Descriptor{
		{Name: "bash", Description: "Run a command that may read or change a file.", Parameters: []byte(`{"properties":{"timeoutMs":{"type":"integer"}}}`)},
		{Name: "read_file", Description: "Return text."},
		{Name: "read", Description: "Speak aloud."},
		{Name: "github.listPullRequests", Description: "Show open work on GitHub."},
		{Name: "startHTTPServer"},
		{Name: "weather", Description: "查询城市的天气预报"},
		{Name: "mail", Description: "发送邮件，可附带PDF文件"},
	}
	for query, want := range map[string][]string{
		" ":            {"bash", "read_file", "read", "github.listPullRequests", "startHTTPServer", "weather", "mail"},
		"READ":         {"read", "read_file", "bash"},
		"readFile":     {"read_file", "read", "bash"},
		"files":        {"read_file", "bash"},
		"pull request": {"github.listPullRequests"},
		"GitHub":       {"github.listPullRequests"},
		"http":         {"startHTTPServer"},
		"timeout":      {"bash"},
		"北京天气怎么样":      {"weather"},
		"报":            {"weather"},
		"pdf":          {"mail"},
		"integer":      nil,
		"?!":           nil,
	} {
		t.Run(query, func(t *testing.T) { wantNames(t, registry.Search(tools, query), want...) })
	}
}
