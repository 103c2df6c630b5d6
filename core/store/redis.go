package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Redis is the one client that a node's parts share.
type Redis struct {
	Client  *redis.Client
	Monitor *Monitor
}

// OpenRedis does not wait for the server, which may start later.
func OpenRedis(address string, log *slog.Logger) (*Redis, error) {
	options, err := redis.ParseURL(address)
	if err != nil {
		// The parser's errors quote parts of the address, which may be the password.
		return nil, errors.New("it is not a URL such as redis://:password@host:6379/0, with known options and any / ? # or @ in the password percent-encoded")
	}
	// Callers retry at their own pace, and a scrape must not wait for a server that is down.
	options.DialerRetries, options.ContextTimeoutEnabled = 1, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	redis.SetLogger(redisLog{log})
	client := redis.NewClient(options)
	// The check is a write, since a server that is full or read-only still answers a ping.
	return &Redis{client, NewMonitor("redis", log, func(ctx context.Context) error {
		return client.Set(ctx, "forage:probe", "", time.Minute).Err()
	})}, nil
}

// Close ends the checks and the connections.
func (r *Redis) Close() error {
	r.Monitor.Close()
	return r.Client.Close()
}

// redisLog takes the client's notes, which repeat for every attempt what the Monitor says once.
type redisLog struct{ *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.DebugContext(ctx, fmt.Sprintf(format, args...))
}
