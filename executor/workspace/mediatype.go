package workspace

import (
	"bytes"
	"encoding/binary"
	"mime"
	"path"
	"strings"
)

const (
	unknownType    = "application/octet-stream"
	signatureBytes = 32
)

// MediaType returns a file's type, without parameters: by the image signature in
// head, else by the extension of name, else application/octet-stream. Head may
// be nil.
func MediaType(name string, head []byte) string {
	if image := ImageType(head); image != "" {
		return image
	}
	extension := strings.ToLower(path.Ext(name))
	if common := commonType(extension); common != "" {
		return common
	}
	if known, _, err := mime.ParseMediaType(mime.TypeByExtension(extension)); err == nil {
		return known
	}
	return unknownType
}

// ImageType returns the type of the PNG, JPEG, GIF, WebP or BMP image that starts
// with head, or "". It looks at 32 bytes at most.
func ImageType(head []byte) string {
	has := func(offset int, signature string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(signature))
	}
	switch {
	case has(0, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case has(0, "\xff\xd8\xff"):
		return "image/jpeg"
	case has(0, "GIF87a"), has(0, "GIF89a"):
		return "image/gif"
	case has(0, "RIFF") && has(8, "WEBP"):
		return "image/webp"
	case has(0, "BM") && len(head) >= 18 && binary.LittleEndian.Uint32(head[14:]) <= 124:
		// The header's own size tells a bitmap from a text about BMI or BMW.
		return "image/bmp"
	}
	return ""
}

// commonType is asked before the system's tables, which differ between machines:
// to some, .ts is a video and .csv an Excel workbook.
func commonType(extension string) string {
	const office = "application/vnd.openxmlformats-officedocument."
	switch extension {
	case ".txt", ".log", ".ini", ".conf", ".toml", ".sql", ".diff", ".patch", ".rst", ".tex",
		".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".go", ".java", ".jsx", ".kt", ".php", ".py",
		".r", ".rb", ".rs", ".sh", ".swift", ".ts", ".tsx", ".vue":
		return "text/plain"
	case ".md", ".markdown":
		return "text/markdown"
	case ".html", ".htm":
		return "text/html"
	case ".css", ".csv":
		return "text/" + extension[1:]
	case ".tsv":
		return "text/tab-separated-values"
	case ".js", ".mjs", ".cjs":
		return "text/javascript"
	case ".json", ".pdf", ".rtf", ".wasm", ".xml", ".yaml", ".zip":
		return "application/" + extension[1:]
	case ".yml":
		return "application/yaml"
	case ".jsonl", ".ndjson":
		return "application/x-ndjson"
	case ".gz", ".tgz":
		return "application/gzip"
	case ".tar":
		return "application/x-tar"
	case ".doc":
		return "application/msword"
	case ".xls":
		return "application/vnd.ms-excel"
	case ".ppt":
		return "application/vnd.ms-powerpoint"
	case ".docx":
		return office + "wordprocessingml.document"
	case ".xlsx":
		return office + "spreadsheetml.sheet"
	case ".pptx":
		return office + "presentationml.presentation"
	case ".avif", ".bmp", ".gif", ".heic", ".jpeg", ".png", ".tiff", ".webp":
		return "image/" + extension[1:]
	case ".jpg":
		return "image/jpeg"
	case ".tif":
		return "image/tiff"
	case ".svg":
		return "image/svg+xml"
	case ".ico":
		return "image/x-icon"
	case ".aac", ".flac", ".ogg", ".wav":
		return "audio/" + extension[1:]
	case ".opus":
		return "audio/ogg"
	case ".mp3":
		return "audio/mpeg"
	case ".m4a":
		return "audio/mp4"
	case ".mp4", ".webm":
		return "video/" + extension[1:]
	case ".mov":
		return "video/quicktime"
	case ".otf", ".ttf", ".woff", ".woff2":
		return "font/" + extension[1:]
	}
	return ""
}
