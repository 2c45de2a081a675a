package agent_test

import (
	"context"
	"fmt"

	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
)

func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	scripted, err := model.FromEnv("mock/ask-user", func(string) string { return "" })
	check(err)
	host, err := agent.NewHost(ctx, agent.Options{Model: scripted, Runtime: runtime.Options{ToolExecutor: builtin.AskUser(builtin.Options{})}})
	check(err)
	defer func() { check(host.Close(ctx)) }()

	session, err := host.Create(ctx, agent.SessionOptions{Setup: agent.Setup{Unattended: true}})
	check(err)
	_, err = session.Run(ctx, agent.Prompt{Text: "Ask me something."})
	check(err)
	for line, err := range host.Audit(ctx, agent.AuditQuery{Session: session.ID()}) {
		check(err)
		fmt.Println(line.Origin.Kind, line.Name, line.Outcome)
	}
	// Output: model ask_user success
}
