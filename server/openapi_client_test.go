package server_test

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/arena/arena/server"
)

const documentURL = "urn:arena:openapi"

// schemasOf returns the document's schemas, made to refuse a field that they do not name.
func schemasOf(document *openapi3.T) *jsonschema.Compiler {
	tree := must(jsonschema.UnmarshalJSON(bytes.NewReader(must(document.MarshalJSON()))))
	closeSchemas(tree)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(0, compiler.AddResource(documentURL, tree))
	return compiler
}

// closeSchemas closes a schema where it is used, so that allOf can still add to it.
func closeSchemas(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			closeSchemas(child)
		}
	case map[string]any:
		uses := []any{node["schema"], node["items"]}
		properties, _ := node["properties"].(map[string]any)
		for _, property := range properties {
			uses = append(uses, property)
		}
		for _, child := range node {
			closeSchemas(child)
		}
		for _, use := range uses {
			if schema, ok := use.(map[string]any); ok && cmp.Or(schema["type"], schema["$ref"], schema["allOf"], schema["oneOf"]) != nil {
				schema["unevaluatedProperties"] = false
			}
		}
	}
}

// api is a client that knows only the document, and holds each exchange against it.
type api struct {
	*site
	document *openapi3.T
	schemas  *jsonschema.Compiler
	untried  map[string]*openapi3.Operation
	values   map[string]string // of path parameters
	tokens   map[string]string // by security scheme
}

func newAPI(t *testing.T) *api {
	s := newSite(t, withEveryRoute, withAPIToken, func(s *site) {
		s.options.GatewayToken, s.options.ViewOrigin, s.policy = "gate", "https://views.example", askAboutRisks
	})
	new(gauges).addTo(s)
	document, operator := openAPI(), must(server.RotateOperatorToken(t.Context(), s.host.Store()))
	tokens := map[string]string{"api": "secret", "gateway": "gate", "operator": operator}
	return &api{s, document, schemasOf(document), operationsOf(document), map[string]string{}, tokens}
}

// call requires a status of "METHOD /path?query", whose path is as the document spells it.
func (a *api) call(status int, target, body string, headers ...string) reply {
	a.t.Helper()
	return a.follow("", status, target, body, headers...)
}

// follow is call for a stream, which it leaves at the first event that contains a
// passage. The body of its reply is the array of the events.
func (a *api) follow(passage string, status int, target, body string, headers ...string) reply {
	a.t.Helper()
	name, query, _ := strings.Cut(target, "?")
	method, path, _ := strings.Cut(name, " ")
	operation := operationsOf(a.document)[name]
	if operation == nil {
		a.t.Fatalf("the document lacks %s", name)
	}
	delete(a.untried, name)
	pointer := "#/paths/" + escapePointer(path) + "/" + strings.ToLower(method)
	if status < http.StatusBadRequest {
		a.checkRequest(operation, pointer, query, body, headers)
	}

	for name, value := range a.values {
		path = strings.ReplaceAll(path, "{"+name+"}", url.PathEscape(value))
	}
	usual := []string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}
	if ways := *operation.Security; len(ways) > 0 {
		for scheme := range ways[0] {
			usual = append(usual, "Authorization", "Bearer "+a.tokens[scheme])
		}
	}
	response := a.request(method, path+"?"+query, strings.NewReader(body), append(usual, headers...)...)
	defer response.Body.Close()
	if response.StatusCode != status {
		a.t.Fatalf("%s: status %d, want %d: %.500s", target, response.StatusCode, status, read(response).body)
	}
	return reply{status, response.Header, a.checkReply(operation, pointer, response, passage)}
}

func escapePointer(name string) string { return url.PathEscape(strings.ReplaceAll(name, "/", "~1")) }

func (a *api) checkRequest(operation *openapi3.Operation, pointer, query, body string, headers []string) {
	a.t.Helper()
	given := map[string]bool{}
	for name := range must(url.ParseQuery(query)) {
		given["query "+name] = true
	}
	for pair := range slices.Chunk(headers, 2) {
		given["header "+pair[0]] = true
	}
	for _, p := range operation.Parameters {
		name := p.Value.In + " " + p.Value.Name
		if p.Value.Required && !given[name] {
			a.t.Errorf("%s does without the %s", operation.OperationID, name)
		}
		delete(given, name)
	}
	switch taken := operation.RequestBody; {
	case len(given) > 0:
		a.t.Errorf("%s lacks the parameters %v", operation.OperationID, given)
	case body == "" && taken != nil && taken.Value.Required, body != "" && taken == nil:
		a.t.Errorf("%s is wrong about whether it needs a body", operation.OperationID)
	case body != "" && taken.Value.Content["application/json"] != nil:
		a.check(operation, pointer+"/requestBody/content/application~1json", body)
	}
}

func (a *api) checkReply(operation *openapi3.Operation, pointer string, response *http.Response, passage string) string {
	a.t.Helper()
	key := strconv.Itoa(response.StatusCode)
	if operation.Responses.Value(key) == nil && response.StatusCode >= http.StatusBadRequest {
		key = "default"
	}
	described := operation.Responses.Value(key)
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	switch {
	case described == nil:
		a.t.Fatalf("%s lacks the status %s", operation.OperationID, key)
	case described.Value.Content.Get(kind) == nil && (len(described.Value.Content) > 0 || kind == "application/json"):
		a.t.Fatalf("%s lacks %q for the status %s", operation.OperationID, kind, key)
	}
	pointer = cmp.Or(described.Ref, pointer+"/responses/"+key) + "/content/" + escapePointer(kind)

	prefix, streams := map[string]string{"text/event-stream": "data: ", "application/x-ndjson": ""}[kind]
	if !streams {
		body := string(must(io.ReadAll(response.Body)))
		if kind == "application/json" {
			a.check(operation, pointer, body)
		}
		return body
	}
	var events []string
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), prefix); ok && data != "" && data != "[DONE]" {
			a.check(operation, pointer, data)
			if events = append(events, data); passage != "" && strings.Contains(data, passage) {
				passage = ""
				break
			}
		}
	}
	if passage != "" || events == nil {
		a.t.Fatalf("the stream of %s ended early, after %.2000s", operation.OperationID, events)
	}
	return "[" + strings.Join(events, ",") + "]"
}

func (a *api) check(operation *openapi3.Operation, content, text string) {
	a.t.Helper()
	schema := must(a.schemas.Compile(documentURL + content + "/schema"))
	if err := schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(text)))); err != nil {
		a.t.Errorf("%s: %.1000s\n%.1500s", operation.OperationID, text, err)
	}
}
