package app

import (
	"context"
	"fmt"

	"forage/app/settings"
	"forage/core/cache"
)

func (s *Services) openRedis(context.Context, *settings.Settings) error { return nil }

func (s *Services) openCache(ctx context.Context, config *settings.Settings) (*cache.Cache, error) {
	pages, err := cache.Open(ctx, config.DataDir, int64(config.CacheSize), s.Log)
	if err != nil {
		return nil, fmt.Errorf("cannot open the cache in FORAGE_DATA_DIR: %w", err)
	}
	s.onClose(pages.Close)
	return pages, nil
}
