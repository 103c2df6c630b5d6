package chromium

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestTightestMemoryLimitCounts(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		1000: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		500:  {"proc/self/cgroup": "0::/pod/app\n", "sys/fs/cgroup/pod/memory.max": "500\n", "sys/fs/cgroup/pod/app/memory.max": "700\n"},
		300:  {"proc/self/cgroup": "5:cpu:/\n4:memory:/docker/id\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "300\n"},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root, 1000); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestOnlyAbandonedProfilesAreRemoved(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	kept := map[string]bool{profilePrefix + "held": true, profilePrefix + "dropped": false, "unrelated": true}
	for name := range kept {
		dir := filepath.Join(tmp, name)
		_ = os.Mkdir(dir, 0o700)
		lock, err := lockProfile(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = lock.Close() })
		if !strings.HasSuffix(name, "held") {
			_ = lock.Close()
		}
		_ = os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Minute))
	}
	removeAbandonedProfiles()
	for name, want := range kept {
		if _, err := os.Stat(filepath.Join(tmp, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBrowserSeesNoSecretsOrProxies(t *testing.T) {
	t.Setenv("FORAGE_API_TOKEN", "secret")
	t.Setenv("https_proxy", "secret")
	if env := strings.Join(environment("profile"), " "); strings.Contains(env, "secret") || !strings.Contains(env, "PATH=profile:") {
		t.Error(env)
	}
}
