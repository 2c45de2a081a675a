package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/widget"
)

const viewScheme = "ui://"

// view is a ui:// resource. Exactly one field is set.
type view struct {
	view   *widget.View
	change *trust.Change
	fault  string
}

func (s *server) hasViews() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.offer.views) > 0
}

func (s *server) loadView(ctx context.Context, due time.Time, l *link, o *offer, t *tool) *view {
	var change *trust.Change
	reading, cancel := context.WithDeadline(ctx, due)
	defer cancel()
	page, err := o.readView(reading, l, t)
	if reading.Err() != nil { // what it has may lack the CSP of the list
		err = errors.New("the server did not send it in time")
	} else if err == nil {
		rules, _ := json.MarshalIndent(page, "", "  ") // lists of text; all but the HTML
		change, err = s.client.options.Pins.CheckOrPin(ctx, s.pinKey("view", t.viewURI), fmt.Appendf(rules, "\n%s", page.HTML))
	}
	switch {
	case err != nil:
		o.report(t.original, "its view cannot be loaded: "+s.explain(err))
		return &view{fault: s.explain(err)}
	case change != nil:
		o.changes = append(o.changes, change)
		o.report(t.original, "its view has changed: review it with `arena trust`")
		return &view{change: change}
	}
	return &view{view: page}
}

func (o *offer) readView(ctx context.Context, l *link, t *tool) (*widget.View, error) {
	if !strings.HasPrefix(t.viewURI, viewScheme) {
		return nil, errors.New("its address must start with " + viewScheme)
	}
	if len(o.views) >= maxViews {
		return nil, fmt.Errorf("a server may have %d views", maxViews)
	}
	result, err := l.session.ReadResource(ctx, &sdk.ReadResourceParams{URI: t.viewURI})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(result.Contents, func(c *sdk.ResourceContents) bool {
		return c != nil && strings.EqualFold(strings.NewReplacer(" ", "", `"`, "", ";charset=utf-8", "").Replace(c.MIMEType), appMediaType)
	})
	if at < 0 {
		return nil, errors.New("its resource is not of the type " + appMediaType)
	}
	resource := result.Contents[at]
	page := &widget.View{HTML: resource.Text + string(resource.Blob)}
	if page.HTML == "" || len(page.HTML) > maxViewBytes {
		return nil, fmt.Errorf("its HTML must be 1 byte to %d MiB long", maxViewBytes>>20)
	}
	meta := resource.Meta["ui"]
	if meta == nil {
		meta = l.listedMeta(ctx, t.viewURI)
	}
	encoded, _ := json.Marshal(meta) // it was decoded from JSON
	for _, domain := range applyMeta(page, gjson.ParseBytes(encoded)) {
		o.report(t.original, fmt.Sprintf("its view may not use %.200q, which is not a domain", domain))
	}
	return page, nil
}

// listedMeta returns what the list of resources says of a view, which it need not have.
func (l *link) listedMeta(ctx context.Context, uri string) any {
	cursor := ""
	for range maxPages {
		page, err := l.listResources(ctx, cursor)
		if err != nil {
			break
		}
		if i := slices.IndexFunc(page.Resources, func(r *sdk.Resource) bool { return r != nil && r.URI == uri }); i >= 0 {
			return page.Resources[i].Meta["ui"]
		}
		if cursor = page.NextCursor; cursor == "" {
			break
		}
	}
	return nil
}

// cspSource matches a host, and nothing that would add a keyword or a directive to
// the policy that it is written into.
var cspSource = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(https?|wss?)://)?(\*\.)?[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:([0-9]{1,5}|\*))?(/[\w.~%@/-]*)?$`)
})

// applyMeta copies to page what it may load and do, and returns the domains refused.
func applyMeta(page *widget.View, meta gjson.Result) (refused []string) {
	domains := func(key string) (allowed []string) {
		for _, domain := range stringsOf(meta.Get("csp." + key)) {
			if cspSource().MatchString(domain) {
				allowed = append(allowed, domain)
			} else {
				refused = append(refused, domain)
			}
		}
		return allowed
	}
	page.ConnectDomains, page.ResourceDomains = domains("connectDomains"), domains("resourceDomains")
	page.FrameDomains, page.BaseURIDomains = domains("frameDomains"), domains("baseUriDomains")
	for _, permission := range []string{"camera", "microphone", "geolocation", "clipboardWrite"} {
		if asked := meta.Get("permissions." + permission); asked.IsObject() || asked.Bool() {
			page.Permissions = append(page.Permissions, permission)
		}
	}
	for _, mode := range stringsOf(meta.Get("availableDisplayModes")) {
		if slices.Contains([]string{"inline", "fullscreen", "pip"}, mode) {
			page.DisplayModes = append(page.DisplayModes, mode)
		}
	}
	if border := meta.Get("prefersBorder"); border.IsBool() {
		page.PrefersBorder = new(border.Bool())
	}
	return refused
}
