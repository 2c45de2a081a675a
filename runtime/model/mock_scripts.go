package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type object = map[string]any

func mockScripts() map[string]func(conversation) scene {
	return map[string]func(conversation) scene{
		"landing-page":       landingPage,
		"present-file":       presentFile,
		"ask-user":           askUser,
		"image-search":       imageSearch,
		"interruption":       interruption,
		"checkpoint-timeout": checkpointTimeout,
		"widgets":            widgets,
	}
}

func newMock(name, script string, window int) Model {
	if play, ok := mockScripts()[script]; ok {
		return &mock{name, play, window}
	}
	return &mock{name, landingPage, window}
}

const helloPage = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Hello from Arena (scripted demo)</title>
<style>body { max-width: 36rem; margin: 20vh auto; padding: 0 1rem; font: 1.1rem/1.5 system-ui, sans-serif; }</style>
</head>
<body>
<h1>Hello from Arena</h1>
<p>A scripted demo wrote this page, not a real model. Set <code>ARENA_MODEL</code> to get one of your own.</p>
</body>
</html>
`

func writeFile(path, content string) scene {
	return scene{tool: "write_file", arguments: struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	}{path, content}}
}

func landingPage(c conversation) scene {
	if len(c.results()) > 0 {
		return scene{reasoning: "The script ends with a report.", text: "Created `hello.html`.", usage: [2]int{210, 12}}
	}
	s := writeFile("hello.html", helloPage)
	s.reasoning, s.usage = "The script starts by writing a fixed page.", [2]int{120, 45}
	return s
}

func presentFile(c conversation) scene {
	switch len(c.results()) {
	case 0:
		return writeFile("hello.html", helloPage)
	case 1:
		return scene{tool: "present_file", arguments: object{"path": "hello.html"}}
	}
	return scene{text: "Created and presented `hello.html`."}
}

func askUser(c conversation) scene {
	if results := c.results(); len(results) > 0 {
		answer := gjson.Get(results[len(results)-1].Content, "answers.0")
		label := map[string]string{"minimal": "Minimal", "bold": "Bold"}[answer.Get("selectedOptionId").Str]
		return scene{text: "Continuing with the " + cmp.Or(label, answer.Get("customResponse").Str, "selected") + " style."}
	}
	return scene{reasoning: "The script starts with a question.", tool: "ask_user", arguments: object{"questions": []object{{
		"id":                  "style",
		"question":            "Which style should this scripted demo name?",
		"options":             []object{{"id": "minimal", "label": "Minimal"}, {"id": "bold", "label": "Bold"}},
		"allowCustomResponse": true,
	}}}}
}

func imageSearch(c conversation) scene {
	if len(c.results()) > 0 {
		return scene{text: "The image search results are ready."}
	}
	return scene{tool: "image_search", arguments: object{"query": "two sample images", "count": 2}}
}

func interruption(c conversation) scene {
	hasNotice := func(p Part) bool {
		return strings.Contains(p.Text, "The previous assistant response was stopped by the user")
	}
	turn := c.turn()
	switch {
	case len(turn) > 0 && (hasNotice(Part{Text: turn[0].Content}) || slices.ContainsFunc(turn[0].Parts, hasNotice)):
		return scene{text: "Continued after the interruption notice."}
	case len(c.results()) == 0:
		return writeFile("before-cancel.txt", "A scripted demo wrote this file before it waited to be cancelled.\n")
	}
	return scene{text: "Partial assistant response before cancellation.", endless: true}
}

func checkpointTimeout(c conversation) scene {
	if len(c.results()) > 0 {
		return scene{silence: time.Minute}
	}
	return writeFile("before-timeout.txt", "A scripted demo wrote this file before it fell silent.\n")
}

// widgets plays in every turn. Each has a table of its own, so each starts with a mount.
func widgets(c conversation) scene {
	turn := c.turn()
	id := "scripted-table" + strings.TrimPrefix(c[:len(c)-len(turn)].unusedCallID(), "call_scripted")
	show := func(reasoning, updateStatus string) scene {
		return scene{reasoning: reasoning, tool: "show_widget", arguments: object{
			"widgetId":   id,
			"widgetType": "table",
			"props": object{
				"title":   "Scripted demo: the life of a widget",
				"columns": []object{{"key": "step", "label": "Step"}, {"key": "status", "label": "Status"}},
				"rows":    []object{{"step": "Mount", "status": "done"}, {"step": "Update", "status": updateStatus}},
			},
		}}
	}
	switch len(turn.results()) {
	case 0:
		return show("A new widget id mounts a table.", "waiting")
	case 1:
		return show("The same id updates it.", "done")
	}
	return scene{text: "Mounted a table and then updated it."}
}
