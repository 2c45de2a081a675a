// Package download gets files from the public web, and reaches no private address.
package download

import (
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"code.dny.dev/ssrf"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxRedirects = 5
	timeout      = 30 * time.Second
	dialTimeout  = 8 * time.Second // for one of a name's addresses
)

// Options are those of package fetch, which describes them.
type Options struct {
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client downloads from public addresses. Each connection, a redirect's too, goes
// to the very address that was checked, so a name cannot change in between. It
// uses no proxy, sends no cookies, needs no closing and is safe for concurrent use.
type Client struct {
	options Options
	http    *http.Client
}

var guard = sync.OnceValue(func() *ssrf.Guardian { return ssrf.New() })

// NewClient returns a client.
func NewClient(options Options) *Client {
	if options.Resolve == nil {
		options.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if options.Dial == nil {
		options.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	c := &Client{options: options}
	c.http = &http.Client{
		Transport: &http.Transport{
			DialContext: c.dial, DisableKeepAlives: true, ForceAttemptHTTP2: true,
			TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: 256 << 10,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return arenaerr.Limit.Errorf("it redirects more than %d times", maxRedirects)
			}
			next.Header.Del("Referer")
			return checkURL(next.URL)
		},
	}
	return c
}

// Response is a download.
type Response struct {
	URL         *url.URL // after redirects
	ContentType string   // as the server sent it
	Body        []byte
}

// MediaType returns the type without its parameters, in lower case.
func (r Response) MediaType() string {
	mediaType, _, _ := mime.ParseMediaType(r.ContentType)
	return mediaType
}

// Get downloads an http or https address within 30 seconds. A body of more than
// limit bytes has code Limit, and an address that is not public Denied.
func (c *Client) Get(ctx context.Context, address string, limit int) (Response, error) {
	target, err := url.Parse(address)
	if err != nil {
		return Response{}, arenaerr.Validation.Errorf("%.200q is not a URL; give one such as https://example.com/page", address)
	}
	response, err := c.get(ctx, target, limit)
	if err == nil {
		return response, nil
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	target.User, target.RawQuery = nil, "" // either may hold a secret
	return Response{}, arenaerr.From(err, arenaerr.Execution).Code.Errorf("cannot fetch %.200s: %w", target, err)
}

func (c *Client) get(ctx context.Context, target *url.URL, limit int) (Response, error) {
	if err := checkURL(target); err != nil {
		return Response{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Arena)")
	request.Header.Set("Accept", "text/html, text/markdown, */*;q=0.8")
	response, err := c.http.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return Response{}, arenaerr.Execution.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if len(body) > limit {
		return Response{}, arenaerr.Limit.Errorf("it is larger than %d MB", limit>>20)
	}
	return Response{response.Request.URL, response.Header.Get("Content-Type"), body}, err
}

func checkURL(target *url.URL) error {
	switch {
	case target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "":
		return arenaerr.Validation.Errorf("only http and https addresses can be fetched")
	case target.User != nil:
		return arenaerr.Validation.Errorf("an address must not hold a user name or password")
	}
	return nil
}

func (c *Client) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := c.publicAddresses(ctx, host)
	for _, ip := range addresses {
		if conn, err = c.options.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

// publicAddresses returns those of a host, if all of them are public.
func (c *Client) publicAddresses(ctx context.Context, host string) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(host)
	addresses := []netip.Addr{literal}
	if err != nil {
		if isLocalName(host) {
			return nil, notPublic(host)
		}
		if addresses, err = c.options.Resolve(ctx, host); err != nil {
			return nil, err
		}
	}
	if len(addresses) == 0 {
		return nil, arenaerr.NotFound.Errorf("%s has no address", host)
	}
	for _, ip := range addresses {
		if ip.Zone() != "" || guard().SafeAddr(ip.Unmap()) != nil {
			return nil, notPublic(host)
		}
	}
	return addresses, nil
}

// isLocalName also holds for numbers such as 127.1 and 0x7f.1, which some resolvers take for addresses.
func isLocalName(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	dot := strings.LastIndexByte(host, '.')
	top := host[dot+1:]
	return dot < 0 || top == "" || top[0] <= '9' || slices.Contains([]string{"localhost", "local", "localdomain", "internal", "lan", "arpa"}, top)
}

func notPublic(host string) error {
	return arenaerr.Denied.Errorf("%s is a local or private address, and only public ones can be fetched", host)
}
