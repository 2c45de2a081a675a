package fetch_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/fetch"
	"github.com/arena/arena/runtime"
)

func TestMain(m *testing.M) {
	document.Main()
	os.Exit(m.Run())
}

// public is only ever compared: the dialer of these tests reaches nothing but their own server.
const public = "8.8.8.8"

// web is a made-up internet with one server.
type web struct {
	*runtime.Runtime
	server *httptest.Server

	mu      sync.Mutex
	answers map[string][]string // by name, what each look-up in turn gives; any other is public
	dialled []string
}

func newWeb(handler http.HandlerFunc) *web {
	w := &web{server: httptest.NewServer(handler)}
	w.Runtime, _ = runtime.New(runtime.Options{ToolExecutor: fetch.Tool(fetch.Options{Resolve: w.resolve, Dial: w.dial})})
	return w
}

func serve(t *testing.T, handler http.HandlerFunc) *web {
	w := newWeb(handler)
	t.Cleanup(w.server.Close)
	return w
}

func (w *web) resolve(_ context.Context, host string) (addresses []netip.Addr, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	answer := public
	if queue := w.answers[host]; len(queue) > 0 {
		answer, w.answers[host] = queue[0], queue[1:]
	}
	for address := range strings.FieldsSeq(answer) {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	return addresses, nil
}

func (w *web) dial(ctx context.Context, _, address string) (net.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dialled = append(w.dialled, address)
	return new(net.Dialer).DialContext(ctx, "tcp", w.server.Listener.Addr().String())
}

type chunk struct {
	URL, Title, Content, Warning string
	HasMore                      bool
	TotalChunks                  int
}

func (w *web) read(address string, index int) (c chunk, err error) {
	result := w.ExecuteTool(context.Background(), "fetch_page", map[string]any{"url": address, "chunkIndex": index})
	if err := result.Err(); err != nil {
		return c, err
	}
	return c, json.Unmarshal(result.Data, &c)
}

func (w *web) refuses(t *testing.T, address string, code arenaerr.Code, words string) {
	t.Helper()
	if _, err := w.read(address, 0); !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want code %s and %q", address, err, code, words)
	}
}

func sending(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	}
}

func ExampleTool() {
	site := newWeb(sending("text/html", `<title>Pears</title><nav>Menu</nav><script>track()</script>
		<main><h1>Storing</h1><p>Keep them <b>cool</b>. <a href="../more">More</a></p>
		<table><tr><td>Kind</td><td>Weeks</td></tr><tr><td>Bosc</td><td>12</td></tr></table></main><footer>Legal</footer>`))
	defer site.server.Close()

	page, err := site.read("http://orchard.example/guide/pears", 0)
	fmt.Println(page.Title, err)
	fmt.Println(page.Content)
	// Output:
	// Pears <nil>
	// # Storing
	//
	// Keep them **cool**. [More](http://orchard.example/more)
	//
	// | Kind | Weeks |
	// |---|---|
	// | Bosc | 12 |
}

const onePagePDF = "%PDF-1.4\n1 0 obj<</Pages<</Type/Pages/Count 1/Kids[<</Type/Page/Contents 2 0 R/Resources<</Font<</F<<>>>>>>>>]>>>>endobj\n" +
	"2 0 obj<</Length 22>>stream\nBT /F 9 Tf (Hi) Tj ET\nendstream endobj\n"

func TestEachKindOfPageReadsAsText(t *testing.T) {
	pdf := fmt.Sprintf("%sxref\n1 2\n%010d 00000 n \n%010d 00000 n \ntrailer<</Size 3/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF",
		onePagePDF, strings.Index(onePagePDF, "1 0 obj"), strings.Index(onePagePDF, "2 0 obj"), len(onePagePDF))
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html; charset=gbk", "<p>\xd6\xd0\xce\xc4", "中文"},
		{"text/html", "<meta charset=windows-1251><p>\xe4\xe0", "да"},
		{"TEXT/HTML", strings.Repeat(" ", 2000) + "<p>café", "café"},
		{"text/plain", "\uFEFF<b>as it is</b>", "<b>as it is</b>"},
		{"application/problem+json", `{"a": 1}`, `{"a": 1}`},
		{"application/octet-stream", pdf, "## Page 1\n\nHi"},
	} {
		if got, err := serve(t, sending(c.contentType, c.body)).read("http://a.example/", 0); err != nil || got.Content != c.want {
			t.Errorf("%s: got %+v, %v, want %q", c.contentType, got, err, c.want)
		}
	}
	if got, _ := serve(t, sending("text/html", "<script>draw()</script>")).read("http://a.example/", 0); !strings.Contains(got.Warning, "JavaScript") {
		t.Errorf("an empty page gives %+v", got)
	}
}

func TestChunksJoinUpThoughThePageChanges(t *testing.T) {
	var visits atomic.Int32
	text := strings.Repeat("Süße Birnen halten lange.\n\n", 1000)
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, visits.Add(1), text) })
	var joined strings.Builder
	for i, more := 0, true; more; i++ {
		c, err := site.read("http://a.example/#part"+fmt.Sprint(i), i)
		if err != nil || utf8.RuneCountInString(c.Content) > 8000 || !strings.HasSuffix(c.Content, "\n\n") || c.TotalChunks != 4 {
			t.Fatalf("chunk %d of %d has %d bytes: %v", i, c.TotalChunks, len(c.Content), err)
		}
		joined.WriteString(c.Content)
		more = c.HasMore
	}
	if joined.String() != "1"+text {
		t.Errorf("the chunks do not join up, after %d visits", visits.Load())
	}
	if _, err := site.read("http://a.example/", 4); !errors.Is(err, arenaerr.Validation) {
		t.Errorf("past the end: %v", err)
	}
}

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	site.answers = map[string][]string{}
	hosts := []string{"localhost", "LOCALHOST.", "app.localhost", "printer.local", "db.internal", "intranet", "127.1", "0x7f.1", "2130706433"}
	for i, address := range []string{
		"127.0.0.1", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "224.0.0.1",
		"::1", "::", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::",
	} {
		name := fmt.Sprintf("host%d.example", i)
		site.answers[name] = []string{address, public + " " + address}
		hosts = append(hosts, name, net.JoinHostPort(address, "80"))
	}
	for _, host := range hosts {
		site.refuses(t, "http://"+host+"/", arenaerr.Denied, "only public")
		site.refuses(t, "http://a.example/?to=http://"+host+"/", arenaerr.Denied, "only public")
	}
	site.answers["turncoat.example"] = []string{public, "10.0.0.1"}
	site.refuses(t, "http://turncoat.example/?to=/again", arenaerr.Denied, "only public")

	if want := slices.Repeat([]string{public + ":80"}, len(hosts)+1); !slices.Equal(site.dialled, want) {
		t.Errorf("dialled %q", site.dialled)
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	routes.Handle("/file", http.RedirectHandler("file:///notes", http.StatusFound))
	routes.Handle("/photo", sending("image/png", "x"))
	routes.Handle("/broken.pdf", sending("application/pdf", "%PDF-1.4"))
	routes.Handle("/long", sending("text/plain", strings.Repeat("x", 5<<20+1)))
	routes.Handle("/deep", sending("text/html", strings.Repeat("<div>", 100_000)))
	routes.HandleFunc("/bomb", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = packer.Write(make([]byte, 26<<20))
		_ = packer.Close()
	})
	site := serve(t, routes.ServeHTTP)
	site.refuses(t, "http://a.example/loop", arenaerr.Limit, "more than 5 times")
	site.refuses(t, "http://a.example/file", arenaerr.Validation, "only http and https")
	site.refuses(t, "http://a.example/photo", arenaerr.Validation, "image/png")
	site.refuses(t, "http://a.example/broken.pdf", arenaerr.Validation, "broken.pdf cannot be read")
	site.refuses(t, "http://a.example/long", arenaerr.Limit, "5 MB")
	site.refuses(t, "http://a.example/deep", arenaerr.Validation, "as HTML")
	site.refuses(t, "http://a.example/bomb", arenaerr.Limit, "25 MB")
	site.refuses(t, "http://a.example/absent?key=1", arenaerr.Execution, "/absent: the server answered 404")
	site.refuses(t, "http://me:word@a.example/", arenaerr.Validation, "user name or password")
}
