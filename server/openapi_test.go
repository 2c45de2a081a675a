package server_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"

	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/internal/auth"
)

func openAPI() *openapi3.T { return must(openapi3.NewLoader().LoadFromFile("../docs/openapi.yaml")) }

// withEveryRoute adds the gateway and the console.
func withEveryRoute(s *site) {
	settings := store.NewMemory()
	gateway := must(server.NewGateway(server.GatewayOptions{Store: settings, SkillLibrary: skill.NewLibrary(s.t.TempDir(), settings)}))
	s.t.Cleanup(func() { _ = gateway.Close() })
	s.options.Gateway, s.equip = gateway, gateway.Equip(nil)
	s.options.Console = server.ConsoleOptions{
		Policy: must(policy.New(policy.Options{Rules: policy.Defaults(policy.Environment{})})), Cloudflared: "no-such-program",
	}
}

func TestOpenAPIIsAValidDocument(t *testing.T) {
	document := openAPI()
	if err := document.Validate(t.Context(), openapi3.EnableMultiError()); err != nil || document.OpenAPI != "3.1.0" {
		t.Fatalf("as version %s: %v", document.OpenAPI, err)
	}
	schemas, text := schemasOf(document), string(must(document.MarshalJSON()))
	for name := range document.Components.Schemas {
		pointer := "#/components/schemas/" + name
		if _, err := schemas.Compile(documentURL + pointer); err != nil || !strings.Contains(text, quote(pointer)) {
			t.Errorf("the schema %s is invalid or unused: %v", name, err)
		}
	}
}

// credentialOf spells an operation's security as its schemes, each with its roles.
func credentialOf(operation *openapi3.Operation) string {
	if operation.Security == nil {
		return "unstated"
	}
	var ways []string
	if operation.Extensions["x-ticket"] != nil {
		ways = append(ways, "ticket")
	}
	for _, way := range *operation.Security {
		ways = append(ways, strings.Trim(fmt.Sprint(way), "map"))
	}
	return strings.NewReplacer(":[]", "", "[", "", "]", "").Replace(strings.Join(ways, " or "))
}

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	spelling := map[auth.Credential]string{
		auth.None: "", auth.Ticket: "ticket", auth.GatewayToken: "gateway", auth.Operator: "operator",
		auth.Client: "api", auth.FolderClient: "api:folders", auth.APIToken: "api or operator",
		auth.Owner: "api:owner or operator", auth.OwnerOrToken: "api:owner or operator or session",
		auth.SessionToken: "session", auth.RefreshableToken: "session:expired",
	}
	served, described := map[string]string{}, map[string]string{}
	for _, row := range newSite(t, withEveryRoute).handler.Router().Routes {
		credential, known := spelling[row.Credential]
		if !known {
			t.Errorf("%s %s has a new kind of credential", row.Method, row.Path)
		}
		served[row.Method+" "+strings.Replace(row.Path, "...}", "}", 1)] = credential
	}
	for name, operation := range operationsOf(openAPI()) {
		described[name] = credentialOf(operation)
	}
	if diff := cmp.Diff(served, described); diff != "" {
		t.Errorf("the routes (-) differ from docs/openapi.yaml (+):\n%s", diff)
	}
}

// operationsOf returns the operations by their method and path.
func operationsOf(document *openapi3.T) map[string]*openapi3.Operation {
	all := map[string]*openapi3.Operation{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			all[method+" "+path] = operation
		}
	}
	return all
}

func TestOpenAPIDescribesRealExchanges(t *testing.T) {
	a := newAPI(t)
	for _, visit := range []func(*api){
		visitChat, visitWidgets, visitFiles, visitThreads, visitDaemon, visitDaemonFiles, visitGateway, visitConsole, visitOperator,
	} {
		visit(a)
	}
	if untried := slices.Sorted(maps.Keys(a.untried)); len(untried) > 0 {
		t.Errorf("no visit has tried %q", untried)
	}
}
