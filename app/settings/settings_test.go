package settings

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
)

func TestAFlagBeatsAVariableWhichBeatsTheDefault(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags, true)
	if err := flags.Parse([]string{"--port", "1", "--offline=false"}); err != nil {
		t.Fatal(err)
	}
	got, err := Load(flags, []string{
		"FORAGE_DATA_DIR=data", "FORAGE_PORT=2", "FORAGE_OFFLINE=Yes", "FORAGE_CACHE_SIZE= 1.5 GiB", "FORAGE_RETRIES=0", "FORAGE_HOST=",
	})
	if err != nil {
		t.Fatal(err)
	}
	if got.Port != 1 || got.Offline || got.CacheSize != 3<<29 || got.Retries != 0 || got.Host != "127.0.0.1" || got.CacheLife != 7*24*time.Hour {
		t.Errorf("got %+v", got)
	}
	if flags.Lookup("api-token") != nil || flags.Lookup("proxy") != nil {
		t.Error("a secret is a flag")
	}
}

func TestABadSettingIsNamedAndASecretIsNotRepeated(t *testing.T) {
	for _, entry := range []string{
		"FORAGE_PORT=tcp://10.0.0.1:80", "FORAGE_PORT=70000", "FORAGE_OFFLINE=maybe", "FORAGE_FETCH_TIMEOUT=30", "FORAGE_MAX_IN_FLIGHT=0",
		"FORAGE_CACHE_SIZE=-1", "FORAGE_CACHE_SIZE=1,5GB", "FORAGE_CACHE_SIZE=NaN", "FORAGE_LOG_LEVEL=loud", "FORAGE_LOG_FORMAT=xml",
		"FORAGE_ALLOW_TARGETS=10.0.0.0/99", "FORAGE_PROXY=ftp://u:hunter2@host", "FORAGE_API_TOKN=hunter2",
	} {
		name, _, _ := strings.Cut(entry, "=")
		if _, err := Load(nil, []string{entry}); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}

func TestTheManualHasEverySettingWithItsDefault(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, setting := range All() {
		if row := "| `" + setting.Variable + "` | " + setting.Default + " | " + setting.Doc; !strings.Contains(string(manual), row) {
			t.Errorf("docs/settings.md lacks the row\n%s |", row)
		}
	}
}
