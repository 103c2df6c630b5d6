package openapi

import (
	"bytes"
	"flag"
	"log/slog"
	"os"
	"testing"

	"forage/app/server"
	"forage/app/settings"
	"forage/core/tools"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestTheCommittedContractIsTheServers(t *testing.T) {
	defaults, err := settings.Load(nil, []string{"FORAGE_DATA_DIR=unused"})
	if err != nil {
		t.Fatal(err)
	}
	api, err := server.New(defaults, &tools.Services{Log: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	served, err := api.Contract()
	if served = append(served, '\n'); err == nil && *update {
		err = os.WriteFile("openapi.json", served, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if committed, err := os.ReadFile("openapi.json"); err != nil || !bytes.Equal(committed, served) {
		t.Error("openapi.json is out of date: run `go test ./openapi -update`")
	}
}
