package config

import (
	"net/url"
	"strings"
)

const databaseVariable = "ARENA_DATABASE_URL"

// DatabaseURL returns the URL of the PostgreSQL database, or "" if the store is SQLite.
func (s *Settings) DatabaseURL() (string, error) {
	text := s.UserGetenv(databaseVariable)
	if text == "" {
		return "", nil
	}
	address, err := url.Parse(text)
	// An @ further on means that a sign in the password has cut it short.
	if err != nil || address.Scheme != "postgres" && address.Scheme != "postgresql" || address.Opaque != "" ||
		strings.Contains(address.Path+address.Fragment, "@") || address.Path == "" && strings.Contains(address.RawQuery, "@") {
		read := parser{}
		read.reject(databaseVariable, "like postgres://user:password@host:5432/database, with signs in the password percent-encoded")
		return "", s.Locate(read.err)
	}
	return address.Scheme + text[len(address.Scheme):], nil
}

// DatabaseSchema returns the schema that holds the tenant's store.
func (s *Settings) DatabaseSchema() string {
	if s.Tenant == "local" {
		return "arena"
	}
	return "arena_" + s.Tenant
}

// databaseSecrets returns the passwords in a URL, both as written and as meant.
func databaseSecrets(text string) (secrets []string) {
	address, err := url.Parse(text)
	if err != nil {
		return nil // no command starts with it
	}
	password, _ := address.User.Password()
	candidates := []string{password, address.Query().Get("password"), address.Query().Get("sslpassword")}
	if password != "" {
		_, rest, _ := strings.Cut(text, "://")
		authority, _, _ := strings.Cut(rest, "/")
		_, written, _ := strings.Cut(authority[:max(0, strings.LastIndex(authority, "@"))], ":")
		candidates = append(candidates, written)
	}
	for _, secret := range candidates {
		if secret != "" {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}
