//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"forage/e2e/harness"
)

// fingerprint prints the JA4 of each profile's handshake, and of Chromium's own.
func fingerprint(b *bench) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	chromium := func(url string) *exec.Cmd {
		args := []string{"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--user-data-dir=" + filepath.Join(b.dir, "profile")}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox")
		}
		return exec.CommandContext(ctx, b.chromium, append(args, "--dump-dom", url)...)
	}
	for _, client := range []string{"Chromium itself", "chrome", "edge", "firefox", "safari"} {
		seen := make(chan string, 100)
		server := httptest.NewUnstartedServer(nil)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			seen <- ja4(hello)
			return nil, errors.New("the hello is all that is wanted")
		}}
		server.StartTLS()
		url := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
		command := harness.Command(b.forage, b.dir, nil, "fetch", url, "--browser", client)
		if client == "Chromium itself" {
			command = chromium(url)
		}
		err := command.Run()
		if server.Close(); len(seen) == 0 {
			return fmt.Errorf("%s sent no hello: %w", client, err)
		}
		fmt.Printf("%-16s %s\n", client, <-seen)
	}
	return nil
}

// ja4 follows FoxIO's definition, for a hello over TCP that has a server name and ALPN.
func ja4(hello *tls.ClientHelloInfo) string {
	ciphers, extensions := hexList(hello.CipherSuites), hexList(hello.Extensions)
	version, protocol := slices.Max(hexList(hello.SupportedVersions)), hello.SupportedProtos[0]
	head := fmt.Sprintf("t1%cd%02d%02d%c%c", version[3]-1, len(ciphers), len(extensions), protocol[0], protocol[len(protocol)-1])
	extensions = slices.DeleteFunc(extensions, func(id string) bool { return id == "0000" || id == "0010" })
	slices.Sort(ciphers)
	slices.Sort(extensions)
	return fmt.Sprintf("%s_%.6x_%.6x", head, sha256.Sum256([]byte(strings.Join(ciphers, ","))),
		sha256.Sum256([]byte(strings.Join(extensions, ",")+"_"+strings.Join(hexList(hello.SignatureSchemes), ","))))
}

// hexList leaves GREASE out.
func hexList[T ~uint16](values []T) (list []string) {
	for _, value := range values {
		if value&0x0f0f != 0x0a0a {
			list = append(list, fmt.Sprintf("%04x", uint16(value)))
		}
	}
	return list
}
