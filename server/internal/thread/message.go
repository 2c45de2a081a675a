package thread

import (
	"cmp"
	"encoding/base64"
	"mime"
	"net/http"
	"os"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
)

const maxFiles = 10

// Message is what a user says.
type Message struct {
	agent.Prompt
	Files []File
	// Replies came with it. Of them, only a result that the open turn waits for is taken.
	Replies Replies
}

// File is a file within a message.
type File struct {
	Name, MediaType string
	URL             string // a base64 data URI, or for a picture, an http(s) address
}

// Turn is where in a session's log a message's turn is read from.
type Turn struct {
	Session *agent.Session
	ID      string
	// After is an entry before the turn's start. If the turn is the latest, it is the
	// end of the one before, so that what became of widgets in between is told too.
	After int64
	New   bool // the session had not seen the message
}

// Say gives a thread a message, in place of any turn that is open.
func (t *Threads) Say(r *http.Request, caller auth.Caller, thread string, message Message) (Turn, error) {
	switch {
	case strings.TrimSpace(message.Text) == "" && len(message.Files) == 0:
		return Turn{}, arenaerr.Validation.Errorf("the user's message must contain text or a file")
	case len(message.Files) > maxFiles:
		return Turn{}, arenaerr.Limit.Errorf("a message has at most %d files", maxFiles)
	}
	session, err := t.findOrCreate(r, caller, thread)
	if err != nil {
		return Turn{}, err
	}
	before, err := session.Snapshot(r.Context())
	if err != nil {
		return Turn{}, err
	}
	for i, file := range message.Files {
		if err := file.attach(session, &message.Prompt); err != nil {
			return Turn{}, arenaerr.From(err, arenaerr.Storage).Code.Errorf("file %d: %w", i+1, err)
		}
	}
	receipt, err := session.Supersede(r.Context(), message.Prompt, message.Replies.results()...)
	turn := Turn{session, receipt.Turn, min(before.LastTurnEnd, receipt.Start-1), receipt.Start > before.Seq}
	if err == nil && !turn.New && len(message.Attachments) > 0 { // its files were stored the first time
		err = discard(session, message.Attachments)
	}
	return turn, err
}

func discard(session *agent.Session, uploads []string) error {
	folder, err := session.Workspace()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(folder.Dir())
	if err != nil {
		return arenaerr.Storage.Errorf("opening the workspace: %w", err)
	}
	defer root.Close()
	for _, path := range uploads {
		_ = root.Remove(path) // a spare copy is no reason to refuse the message
	}
	return nil
}

// attach shows the model a picture, and puts any other file into the workspace.
func (f File) attach(session *agent.Session, prompt *agent.Prompt) error {
	mediaType, _, _ := mime.ParseMediaType(f.MediaType) // an unreadable one is like none
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/*"}, mediaType) {
		prompt.Images = append(prompt.Images, agent.Image{URL: f.URL})
		return nil
	}
	_, encoded, inline := strings.Cut(f.URL, ";base64,")
	if !inline || !strings.HasPrefix(f.URL, "data:") {
		return arenaerr.Validation.Errorf("only a picture can be given by its address: send the file's content, in base64")
	}
	folder, err := session.Workspace()
	if err != nil {
		return err
	}
	stored, err := folder.Upload(cmp.Or(f.Name, "attachment"), mediaType, base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	prompt.Attachments = append(prompt.Attachments, stored.Path)
	return err
}
