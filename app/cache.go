package app

import (
	"cmp"
	"context"
	"fmt"

	"forage/app/settings"
	"forage/core/cache"
	"forage/core/cache/index"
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

func (s *Services) openCache(ctx context.Context, config *settings.Settings) (pages *cache.Cache, err error) {
	parts := cache.Config{
		Dir: config.DataDir, Budget: int64(config.CacheSize), Life: config.CacheLife, Log: s.Log,
		Redis: s.redis, RedisProbe: s.Probes["redis"], Embedder: s.Models.Embedder,
	}
	if config.MeiliURL != "" {
		meili, err := index.NewMeili(config.MeiliURL, config.MeiliKey, s.Log)
		if err != nil {
			return nil, exit{exitUsage, fmt.Errorf("FORAGE_MEILI_URL: %w", err)}
		}
		parts.Index = meili
		// A server that is full answers, but fails to index.
		s.Probes["meilisearch"] = func() error { return cmp.Or(meili.Monitor.Probe(), pages.IndexProbe()) }
	}
	if pages, err = cache.Open(ctx, parts); err != nil {
		return nil, fmt.Errorf("cannot open the cache in FORAGE_DATA_DIR: %w", err)
	}
	s.onClose(pages.Close)
	return pages, nil
}
