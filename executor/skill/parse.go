package skill

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads the SKILL.md at path, whose bytes are data.
func parse(path string, data []byte) (Skill, []Diagnostic, error) {
	front, body, err := splitFrontMatter(decodeText(data))
	if err != nil {
		return Skill{}, nil, err
	}
	fields := readFields(front)
	folderName := filepath.Base(filepath.Dir(path))
	skill := Skill{
		Name: cmp.Or(fields["name"], folderName), Description: fields["description"], ArgumentHint: fields["argument-hint"],
		Path: path, Body: body,
	}
	var flaws []Diagnostic
	switch value := strings.ToLower(fields["disable-model-invocation"]); value {
	case "", "false", "no", "off", "0":
	case "true", "yes", "on", "1":
		skill.UserOnly = true
	default:
		skill.UserOnly = true
		flaws = append(flaws, flawed(path, "disable-model-invocation is %.50q, which is taken as true: write true or false", value))
	}
	if fields["name"] == "" {
		flaws = append(flaws, flawed(path, "it has no name, so its folder's is used: add `name: %s`", folderName))
	} else if skill.Name != folderName {
		flaws = append(flaws, flawed(path, "the name %.100q differs from its folder's, %q", skill.Name, folderName))
	}
	if strings.ContainsRune(front+body, utf8.RuneError) {
		flaws = append(flaws, flawed(path, "some characters are unreadable: save the file as UTF-8"))
	}
	return skill, flaws, nil
}

// check tidies a skill and returns its flaws, or why it cannot be used.
func (s *Skill) check() (flaws []Diagnostic, err error) {
	s.Name, s.Description = oneLine(s.Name), oneLine(s.Description)
	switch {
	case s.Name == "" || utf8.RuneCountInString(s.Name) > 4*maxNameRunes:
		return nil, fmt.Errorf("give the skill a name of 1 to %d characters", maxNameRunes)
	case s.Description == "":
		return nil, errors.New("it has no description: add `description: when to use this skill`")
	case len(s.Body) > maxMainFileBytes:
		return nil, tooLarge(maxMainFileBytes)
	}
	if len(s.Name) > maxNameRunes || strings.Trim(s.Name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" || slices.Contains(strings.Split(s.Name, "-"), "") {
		flaws = append(flaws, flawed(s.source(), "the name %q should be 1 to %d of a-z, 0-9 and single inner hyphens", s.Name, maxNameRunes))
	}
	if n := utf8.RuneCountInString(s.Description); n > maxDescriptionRunes {
		flaws = append(flaws, flawed(s.source(), "the description has %d characters: keep it to %d", n, maxDescriptionRunes))
	}
	return flaws, nil
}

func (s Skill) source() string { return cmp.Or(s.Path, s.Name, "a skill given in memory") }

func decodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // bad bytes become U+FFFD
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

func splitFrontMatter(text string) (front, body string, err error) {
	if strings.ContainsRune(text, 0) {
		return "", "", errors.New("it is not UTF-8 text: save the file as UTF-8")
	}
	isRule := func(line string) bool { return strings.TrimRight(line, " \t\u00a0") == "---" }
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if !isRule(lines[0]) {
		return "", "", errors.New("it has no front matter: begin with `name:` and `description:` between two lines of ---")
	}
	end := slices.IndexFunc(lines[1:], isRule) + 1
	if end == 0 {
		return "", "", errors.New("its front matter never ends: put a line of --- before the body")
	}
	return strings.Join(lines[1:end], "\n"), strings.TrimSpace(strings.Join(lines[end+1:], "\n")), nil
}

// readFields takes the front matter one key at a time, since what people write there
// is often not YAML as a whole. A value runs on over the lines that are indented more.
func readFields(front string) map[string]string {
	raw, key, margin := map[string][]string{}, "", -1
	for line := range strings.SplitSeq(front, "\n") {
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if strings.HasPrefix(content, "#") && (margin < 0 || indent <= margin) {
			continue
		}
		if name, value, ok := cutKey(content); ok && (margin < 0 || indent <= margin) {
			key, margin, content = name, indent, value
			if _, repeated := raw[key]; repeated {
				key = "" // the first stands
			}
		}
		raw[key] = append(raw[key], content)
	}
	fields := map[string]string{}
	for _, key := range []string{"name", "description", "argument-hint", "disable-model-invocation"} {
		lines := raw[key]
		if key != "description" { // there, # is more often text than a comment
			for i, line := range lines {
				if !strings.ContainsAny(line, `"'`) {
					lines[i], _, _ = strings.Cut(line, " #")
				}
			}
		}
		fields[key] = scalar(lines)
	}
	return fields
}

func cutKey(line string) (key, value string, ok bool) {
	at := strings.IndexAny(line, ":：")
	if at < 0 {
		return "", "", false
	}
	_, size := utf8.DecodeRuneInString(line[at:])
	key = strings.ToLower(strings.Trim(line[:at], " \t\"'"))
	return strings.ReplaceAll(key, "_", "-"), line[at+size:], key != "" && !strings.Contains(key, " ")
}

// scalar returns a value as one line. YAML decides only what is quoted or a block.
func scalar(lines []string) string {
	text := strings.TrimSpace(strings.Join(lines, "\n  "))
	if text != "" && strings.ContainsAny(text[:1], `"'|>`) {
		var parsed struct{ Value string }
		if yaml.Unmarshal([]byte("value: "+text+"\n"), &parsed) == nil {
			return oneLine(parsed.Value)
		}
	}
	return oneLine(text)
}
