package server_test

import (
	"encoding/base64"
	"errors"
	"os"
	"path"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func (c *chat) preview(file string) reply {
	return c.call("POST", "previews", `{"path":`+quote(file)+`}`)
}

func TestAPreviewOpensOneFolder(t *testing.T) {
	c := newSite(t).open()
	for _, name := range []string{"my site/p#1.html", "my site/index.html", "my site/js/app.js", "my site/.env", "my site 2/x", "top.txt"} {
		writeFile(c.file(name), name)
	}
	url := c.preview("my site/p#1.html").is(t, 200).get("url")
	c.restart()
	folder := path.Dir(url) + "/"
	for address, content := range map[string]string{url: "p#1.html", folder: "index.html", folder + "js/app.js": "js/app.js"} {
		got := c.do("GET", address, "", "Origin", "null", "Sec-Fetch-Site", "cross-site").is(t, 200)
		policy := got.header.Get("Content-Security-Policy")
		if got.body != "my site/"+content || got.header.Get("Referrer-Policy") != "no-referrer" || got.header.Get("Access-Control-Allow-Origin") != "null" ||
			got.header.Get("Set-Cookie") != "" || !strings.HasPrefix(policy, "default-src *:*"+folder+" ") || !strings.HasSuffix(policy, "; sandbox allow-scripts") {
			t.Errorf("%s gives %v", address, got)
		}
	}

	refused := []string{".env", "../top.txt", "%2E%2E%2Ftop.txt", "js/../../top.txt"}
	if errors.Join(os.Symlink("../top.txt", c.file("my site/up")), os.Symlink("../my site 2", c.file("my site/beside"))) == nil {
		refused = append(refused, "up", "beside/x")
	}
	for _, name := range refused {
		c.do("GET", folder+name, "").fails(t, 403, "denied", "not allowed")
	}
	for _, name := range []string{"absent", "js", "/home/user/top.txt", "~/top.txt"} {
		c.do("GET", folder+name, "").is(t, 404)
	}
	c.do("PUT", url, "x").is(t, 404)
	c.do("GET", c.preview("top.txt").is(t, 200).get("url"), "").is(t, 200)
	c.do("GET", url, "").is(t, 200) // a second ticket leaves the first alone

	c.preview("").fails(t, 400, "validation", "path")
	c.preview("my site").is(t, 404)
	c.preview("my site/.env").is(t, 403)
	c.with("wrong").preview("top.txt").is(t, 401)
}

func TestATicketIsGoodOnlyAsItWasIssued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory)
		c, other, keyless := s.open(), s.open(), s.open()
		for _, each := range []*chat{c, other, keyless} {
			writeFile(each.file("site/a.txt"), "")
			writeFile(each.file("a.txt"), "")
		}
		issued, othersURL := c.preview("site/a.txt").is(t, 200), other.preview("site/a.txt").get("url")
		url := issued.get("url")
		ticket := path.Base(path.Dir(url))
		parts := strings.Split(ticket, ".")
		for _, altered := range []string{
			strings.Replace(url, c.id, other.id, 1), strings.Replace(url, c.id, keyless.id, 1), strings.Replace(url, c.id, "absent", 1),
			strings.Replace(url, ticket, "9"+ticket, 1), strings.Replace(url, ticket, ticket+";", 1), strings.Replace(url, ticket, c.token, 1),
			strings.Replace(url, ticket, parts[0]+"."+base64.RawURLEncoding.EncodeToString([]byte("."))+"."+parts[2], 1),
		} {
			s.do("GET", altered, "").fails(t, 404, "not_found", "preview")
		}
		for _, token := range []string{ticket, parts[2]} {
			c.with(token).call("GET", "files", "").is(t, 401)
			c.with(token).refresh().is(t, 401)
		}

		s.do("GET", othersURL, "").is(t, 200)
		if err := must(s.host.Open(t.Context(), other.id)).Delete(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.do("GET", othersURL, "").is(t, 404)

		time.Sleep(time.Until(must(time.Parse(time.RFC3339, issued.get("expiresAt")))) - time.Second)
		s.do("GET", url, "").is(t, 200)
		time.Sleep(time.Second)
		s.do("GET", url, "").fails(t, 404, "not_found", "expired")
	})
}
