package server

import (
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"forage/app/settings"
	"forage/core/tools"
)

// NewWorker builds the server of a node without the API. It has only the probes, which need no token.
func NewWorker(config *settings.Settings, services *tools.Services) *Server {
	s := &Server{
		settings: config, services: services, log: services.Log, access: &access{bindHost: strings.Trim(config.Host, "[]")},
		router: echo.New(), started: time.Now(),
	}
	s.router.HTTPErrorHandler = s.fail
	s.router.Use(s.observe)
	s.router.GET(healthPath, s.health)
	s.router.HEAD(healthPath, s.health)
	return s
}
