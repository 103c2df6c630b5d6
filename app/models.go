package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"forage/app/settings"
	"forage/core/models"
)

func (s *Services) openModels(_ context.Context, config *settings.Settings) error {
	if config.NoModels {
		return nil
	}
	if config.ONNXRuntime != "" {
		if _, err := os.Stat(config.ONNXRuntime); err != nil {
			return fmt.Errorf("FORAGE_ONNX_RUNTIME: %w", err)
		}
	}
	s.Models = modelsOf(config)
	return nil
}

func modelsDir(config *settings.Settings) string {
	return cmp.Or(config.ModelsDir, filepath.Join(config.DataDir, "models"))
}

func modelsOf(config *settings.Settings) *models.Set {
	return models.New(models.Config{Dir: modelsDir(config), Runtime: config.ONNXRuntime, Threads: config.ModelThreads})
}

// warmModels goes on without the models where they cannot be had by design, since they are optional.
func warmModels(ctx context.Context, config *settings.Settings, out io.Writer) error {
	if config.NoModels {
		fmt.Fprintln(out, "Models: turned off")
		return nil
	}
	err := modelsOf(config).Install(ctx, models.Source{
		Hub: os.Getenv("HF_ENDPOINT"), Offline: config.Offline,
		Starting: func(address string) { fmt.Fprintln(out, "Downloading", address) },
	})
	switch {
	case err == nil:
		fmt.Fprintln(out, "Models:", modelsDir(config))
	case errors.Is(err, models.ErrOffline), errors.Is(err, models.ErrUnsupported):
		fmt.Fprintf(out, "Models: not installed: %v. Ranking is by words alone.\n", err)
	default:
		return fmt.Errorf("installing the models, which FORAGE_NO_MODELS leaves out: %w", err)
	}
	return nil
}
