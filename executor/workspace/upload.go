package workspace

import (
	"errors"
	"io"
	"io/fs"
	"mime"
	"os"
	"path"

	arenaerr "github.com/arena/arena/errors"
)

// MaxUploadBytes is the size of the largest file that may be uploaded or cited.
const MaxUploadBytes = 20 << 20

const (
	uploadsFolder = "uploads"
	maxNamesakes  = 10_000
)

// Attachment is an uploaded file.
type Attachment struct {
	Name      string `json:"name"`
	Path      string `json:"path"` // uploads/<name>
	MediaType string `json:"mimeType"`
	Size      int64  `json:"size"`
}

// Upload stores body in the uploads folder under a safe form of name. It never
// replaces a file: a second report.csv becomes report-2.csv. The declared type
// counts only if neither content nor name tells one.
//
// A body above [MaxUploadBytes] has code Limit; an unusable name, or a body
// that cannot be read to its end, has code Validation. A failure leaves nothing.
func (w *Workspace) Upload(name, declaredType string, body io.Reader) (Attachment, error) {
	name, err := cleanName(name)
	if err != nil {
		return Attachment{}, err
	}
	root, folder, err := w.enter(uploadsFolder)
	if err != nil {
		return Attachment{}, err
	}
	defer root.Close()

	incoming := &uploadBody{body: body}
	staged, err := stage(root, ".", incoming, nil)
	if incoming.err != nil {
		return Attachment{}, incoming.err
	}
	if err != nil {
		return Attachment{}, failure("store", name, err)
	}
	stored, err := moveToFreeName(root, staged, folder, name)
	if err != nil {
		_ = root.Remove(staged)
		return Attachment{}, failure("store", path.Join(uploadsFolder, name), err)
	}

	attachment := newAttachment(stored, incoming.head, incoming.size)
	if declared, _, err := mime.ParseMediaType(declaredType); err == nil && attachment.MediaType == unknownType && path.Dir(declared) != "." {
		attachment.MediaType = declared
	}
	return attachment, nil
}

// Attachment describes the upload that a message cites. A path that is not
// directly in the uploads folder has code Validation, an absent file NotFound,
// and one above [MaxUploadBytes] Limit.
func (w *Workspace) Attachment(cited string) (Attachment, error) {
	rel, err := w.Resolve(cited)
	folder, _ := w.Resolve(uploadsFolder)
	name := path.Base(rel)
	if err != nil || path.Dir(rel) != folder || !Servable(name) {
		return Attachment{}, arenaerr.Validation.Errorf("attachment path must reference a file in %s/%s/", w.Home(), uploadsFolder)
	}
	file, err := w.Open(cited)
	if errors.Is(err, arenaerr.NotFound) {
		return Attachment{}, &arenaerr.Error{Code: arenaerr.NotFound, Message: "not found", Cause: err}
	}
	if err != nil {
		return Attachment{}, err
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil {
		return Attachment{}, failure("read", cited, err)
	}
	if info.Size() > MaxUploadBytes {
		return Attachment{}, uploadTooLarge()
	}
	head, err := io.ReadAll(io.LimitReader(file, signatureBytes))
	if err != nil {
		return Attachment{}, failure("read", cited, err)
	}
	return newAttachment(name, head, info.Size()), nil
}

func newAttachment(name string, head []byte, size int64) Attachment {
	return Attachment{Name: name, Path: uploadsFolder + "/" + name, MediaType: MediaType(name, head), Size: size}
}

func uploadTooLarge() error {
	return arenaerr.Limit.Errorf("the file is too large: an attachment may have %d MB at most", MaxUploadBytes>>20)
}

// moveToFreeName claims a name by creating it, which only one of several racing
// uploads can do, and then moves the staged file there.
func moveToFreeName(root *os.Root, staged, folder, wanted string) (string, error) {
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	for number := 1; number <= maxNamesakes; number++ {
		name := numberedName(wanted, number)
		rel := path.Join(folder, name)
		claim, err := root.OpenFile(rel, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		_ = claim.Close()
		if err = root.Rename(staged, rel); err != nil {
			_ = root.Remove(rel)
		}
		return name, err
	}
	return "", errors.New("too many uploads have this name; choose another")
}

// uploadBody reads an upload up to the limit, and notes what passes.
type uploadBody struct {
	body io.Reader
	head []byte
	size int64
	err  error // the sender's fault, as opposed to the disk's
}

func (u *uploadBody) Read(p []byte) (int, error) {
	n, err := u.body.Read(p)
	u.head = append(u.head, p[:min(n, signatureBytes-len(u.head))]...)
	u.size += int64(n)
	switch {
	case u.size > MaxUploadBytes:
		u.err = uploadTooLarge()
	case err != nil && !errors.Is(err, io.EOF):
		u.err = arenaerr.From(err, arenaerr.Validation).Code.Errorf("the upload did not arrive whole: %w", err)
	default:
		return n, err
	}
	return 0, u.err
}
