package app

import (
	"context"
	"fmt"

	"forage/app/settings"
	"forage/core/cache"
	"forage/core/store"
)

func (s *Services) openRedis(_ context.Context, config *settings.Settings) error {
	if config.RedisURL == "" {
		return nil
	}
	shared, err := store.OpenRedis(config.RedisURL, s.Log)
	if err != nil {
		return exit{exitUsage, fmt.Errorf("FORAGE_REDIS_URL: %w", err)}
	}
	s.onClose(shared.Close)
	s.redis, s.Probes["redis"] = shared.Client, shared.Monitor.Probe
	return nil
}

func (s *Services) openCache(ctx context.Context, config *settings.Settings) (*cache.Cache, error) {
	pages, err := cache.Open(ctx, config.DataDir, int64(config.CacheSize), s.Log)
	if err != nil {
		return nil, fmt.Errorf("cannot open the cache in FORAGE_DATA_DIR: %w", err)
	}
	s.onClose(pages.Close)
	return pages, nil
}
