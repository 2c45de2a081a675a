package dashscope

import (
	"context"
	"math"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
)

const hintedLanguages = "ar de en es fil fr id it ja ko ms pt ru th vi zh"

func (s *service) generateSpeech() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "generate_speech",
		Description: "Have a text spoken, and save it as an audio file in the workspace.",
		Parameters: toolkit.Object(`
			"file_path": {"type": "string", "minLength": 1, "description": "Where to save it, ending in .mp3, .wav or .opus."},
			"text": {"type": "string", "minLength": 1, "maxLength": 1500, "description": "The words to speak."},
			"language": {"type": "string", "minLength": 1, "description": "The text's language tag, such as en-US or zh."},
			"voice_identity": {
				"type": "object",
				"properties": {
					"gender": {"type": "string", "enum": ["feminine", "masculine"]},
					"use_case": {"type": "string", "enum": ["narration", "conversational", "advertising", "entertainment", "educational", "characters"]},
					"index": {"type": "integer", "minimum": 0, "description": "Chooses among the voices that fit."}
				},
				"additionalProperties": false
			}`, "file_path", "text", "language"),
		Hints: registry.Hints{Destructive: true, WritesFile: "file_path"},
	}, s.makeSpeech)
}

type speechOrder struct {
	Path           string `json:"file_path"`
	Text, Language string
	Voice          voice `json:"voice_identity"`
}

type voice struct {
	Gender string
	Index  float64
}

func (v voice) name(language string) string {
	english, general := "loongeva_v3.6", "longanhuan_v3.6"
	if v.Gender == "masculine" {
		english, general = "loongjohn", "longjielidou_v3.6"
	}
	if language == "en" && math.Mod(v.Index, 2) == 0 {
		return english
	}
	return general
}

func (s *service) makeSpeech(ctx context.Context, args speechOrder) (result, error) {
	w, format, err := s.target(ctx, args.Path, ".mp3", ".wav", ".opus")
	if err != nil {
		return result{}, err
	}
	language, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(args.Language)), "_", "-"), "-")
	input := object{"text": args.Text, "voice": s.setting("DASHSCOPE_SPEECH_VOICE", args.Voice.name(language)), "format": format, "sample_rate": 24000}
	if slices.Contains(strings.Fields(hintedLanguages), language) {
		input["language_hints"] = []string{language}
	}
	reply, err := s.call(ctx, "/api/v1/services/audio/tts/SpeechSynthesizer",
		object{"model": s.setting("ARENA_SPEECH_MODEL", "qwen-audio-3.0-tts-flash"), "input": input}, nil)
	if err != nil {
		return result{}, err
	}
	address := reply.Get("output.audio.url").Str
	if address == "" {
		return result{}, arenaerr.Execution.Errorf("DashScope made no audio: %s", s.complaint(reply))
	}
	audio, err := s.downloads.Get(ctx, address, maxMediaBytes)
	if err != nil {
		return result{}, err
	}
	return save(w, args.Path, audio.Body)
}
