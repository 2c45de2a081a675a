package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/arena/arena/server/client"
)

func Example() {
	ctx := context.Background()
	address, stop := demoServer() // such as http://127.0.0.1:3000
	defer stop()

	arena, err := client.New(address, client.Options{})
	if err != nil {
		log.Panic(err)
	}
	session, err := arena.Create(ctx, client.SessionOptions{})
	if err != nil {
		log.Panic(err)
	}
	for event, err := range session.Stream(ctx, client.Message{Text: "Hello"}) {
		if err != nil {
			log.Panic(err)
		}
		if event.Type == "text-delta" {
			fmt.Print(event.Delta)
		}
	}
	// Output: Hello yourself.
}
