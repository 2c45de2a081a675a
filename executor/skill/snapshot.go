package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxSkillBytes = 16 << 20

// File is one file of an imported skill, as it is shown for review.
type File struct {
	Path       string `json:"path"`
	Size       int    `json:"size"`
	Executable bool   `json:"executable,omitempty"`
	Binary     bool   `json:"binary,omitempty"`
	Text       string `json:"text,omitempty"` // all of it, unless Binary
}

// snapshot is a skill's folder, read once, so that what is hashed is what is shown and used.
type snapshot struct {
	skill   Skill
	hash    string
	files   []File
	content map[string][]byte
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func takeSnapshot(dir folder) (snapshot, error) {
	names, err := dir.files()
	if err != nil {
		return snapshot{}, err
	}
	s := snapshot{content: map[string][]byte{}}
	pinned, main, total := map[string]string{}, "", 0
	var manifest []byte
	for _, name := range names {
		data, err := dir.read(name, maxFileBytes)
		if err != nil {
			return snapshot{}, fmt.Errorf("%s: %w", name, err)
		}
		if total += len(data); total > maxSkillBytes {
			return snapshot{}, tooLarge(maxSkillBytes)
		}
		info, err := os.Stat(dir.child(name).path())
		if err != nil {
			return snapshot{}, err
		}
		file := File{Path: name, Size: len(data), Executable: info.Mode()&0o100 != 0}
		s.files, s.content[name], pinned[name] = append(s.files, file), data, hashOf(data)
		manifest = fmt.Appendf(manifest, "%q %t %s\n", name, file.Executable, pinned[name])
		if name == mainFile || main == "" && strings.EqualFold(name, mainFile) {
			main = name
		}
	}
	if main == "" {
		return snapshot{}, errors.New("it has no " + mainFile)
	}
	if s.skill, _, err = parse(dir.child(main).path(), s.content[main]); err == nil {
		_, err = s.skill.check()
	}
	s.skill.folder, s.skill.pinned, s.hash = &dir, pinned, hashOf(manifest)
	return s, err
}

// shown returns the files decoded as for the model, which thus reads no text that was not shown.
func (s snapshot) shown() []File {
	files := make([]File, len(s.files))
	for i, file := range s.files {
		text := decodeText(s.content[file.Path])
		if file.Binary = strings.ContainsRune(text, 0); !file.Binary {
			file.Text = text
		}
		files[i] = file
	}
	return files
}

func (s snapshot) writeTo(dir string) error {
	for _, file := range s.files {
		if err := writeFile(dir, file.Path, s.content[file.Path], file.Executable); err != nil {
			return err
		}
	}
	return nil
}

// writeFile makes a file below dir, which must hold no links.
func writeFile(dir, name string, data []byte, executable bool) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%q cannot be a file's name here: %w", name, err)
	}
	path, mode := filepath.Join(dir, local), fs.FileMode(0o600)
	if executable {
		mode = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, mode)
}
