package route

import (
	"cmp"
	"net/http"
)

const usualHeaders = "authorization,content-type,last-event-id,x-file-name,x-part-id,x-trigger-source"

// preflight answers OPTIONS, once the guard has passed the origin. Any header is
// allowed, since a host's authenticator may read one of its own.
func preflight(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Add("Vary", "Access-Control-Request-Headers, Access-Control-Request-Private-Network")
	header.Set("Access-Control-Allow-Methods", "GET,POST,PUT,PATCH,DELETE,OPTIONS")
	header.Set("Access-Control-Allow-Headers", cmp.Or(r.Header.Get("Access-Control-Request-Headers"), usualHeaders))
	header.Set("Access-Control-Max-Age", "600")
	if r.Header.Get("Access-Control-Request-Private-Network") == "true" {
		header.Set("Access-Control-Allow-Private-Network", "true")
	}
	w.WriteHeader(http.StatusNoContent)
}
