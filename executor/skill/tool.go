package skill

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

const (
	toolName  = "read_skill"
	pageBytes = 24 << 10
)

type readArgs struct {
	Name   string `json:"name" jsonschema:"The skill's name."`
	File   string `json:"file,omitempty" jsonschema:"One of the skill's other files, relative to its folder. Leave out for its instructions."`
	Offset int    `json:"offset,omitempty" jsonschema:"The next_offset of the page before."`
}

type page struct {
	Content    string   `json:"content"`
	NextOffset int      `json:"next_offset,omitempty"`
	Path       string   `json:"path,omitempty"`
	Files      []string `json:"files,omitempty"`
}

// Tool returns read_skill, which reads a skill's body and its other files. Each
// call asks skills for the set that its caller may use.
func Tool(skills func(context.Context) (*Set, error)) *executor.Tool {
	tool := executor.Func(toolName, "Read a skill's instructions and the names of its other files, or one of those files.",
		func(ctx context.Context, args readArgs) (page, error) {
			set, err := skills(ctx)
			if err != nil {
				return page{}, err
			}
			return set.read(args)
		})
	tool.Source, tool.Hints.ReadOnly = "builtin", true
	return tool
}

func (s *Set) read(args readArgs) (page, error) {
	skill, ok := s.Get(args.Name)
	if !ok {
		return page{}, unknown(args.Name, s.offered())
	}
	if file := slashed(args.File); file != "." && !strings.EqualFold(file, mainFile) {
		data, err := skill.ReadFile(file)
		if err != nil {
			return page{}, err
		}
		text := decodeText(data)
		if strings.ContainsRune(text, 0) {
			return page{}, arenaerr.Validation.Errorf("%s is not UTF-8 text, so it cannot be read here", file)
		}
		return pageOf(text, args.Offset)
	}
	if skill.UserOnly {
		return page{}, arenaerr.Denied.Errorf("only the user can start this skill, by typing %s%s", commandPrefix, skill.Name)
	}
	result, err := pageOf(skill.Body, args.Offset)
	if err == nil && args.Offset == 0 {
		result.Path, result.Files = skill.Path, skill.FileNames()
	}
	return result, err
}

func slashed(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func pageOf(text string, offset int) (page, error) {
	if offset < 0 || offset > len(text) || offset < len(text) && !utf8.RuneStart(text[offset]) {
		return page{}, arenaerr.Validation.Errorf("no page starts at offset %d: use 0 or a next_offset", offset)
	}
	end := offset + pageBytes
	if end >= len(text) {
		return page{Content: text[offset:]}, nil
	}
	for end > offset+pageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return page{Content: text[offset:end], NextOffset: end}, nil
}

// FileNames returns up to 500 of the files that the skill has besides its SKILL.md.
func (s Skill) FileNames() []string {
	var names []string
	switch {
	case s.pinned != nil:
		names = slices.Sorted(maps.Keys(s.pinned))
	case s.folder != nil:
		names, _ = s.folder.files() // what could be listed is still of use
	default:
		names = slices.Sorted(maps.Keys(s.Files))
	}
	return slices.DeleteFunc(names[:min(len(names), maxFiles)], func(name string) bool { return strings.EqualFold(name, mainFile) })
}

// ReadFile returns one of the skill's files, of up to 8 MiB. It reads nothing outside
// the skill's folder, and of an imported skill only what was approved.
func (s Skill) ReadFile(name string) ([]byte, error) {
	if name = slashed(name); !fs.ValidPath(name) || slices.ContainsFunc(strings.Split(name, "/"), ignored) {
		return nil, arenaerr.Denied.Errorf("%.200q is no part of the skill: give a path relative to its folder", name)
	}
	missing := arenaerr.NotFound.Errorf("the skill %s has no file %.200q", s.Name, name)
	if s.folder == nil {
		if text, ok := s.Files[name]; ok {
			return []byte(text), nil
		}
		return nil, missing
	}
	data, err := s.folder.read(name, maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missing
	case err != nil:
		return nil, arenaerr.From(err, arenaerr.Denied).Code.Errorf("cannot read %.200q of the skill %s: %w", name, s.Name, err)
	case s.pinned != nil && s.pinned[name] != hashOf(data):
		return nil, arenaerr.Denied.Errorf("%s has changed since the skill %s was approved: ask the user to review it again", name, s.Name)
	}
	return data, nil
}
