package browserpool

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// tempDir is short, as Chromium puts a socket in it.
func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func processesNaming(text string) (count int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(text)) {
			count++
		}
	}
	return count
}

// child runs this test again in another process, where it returns nil.
func child(t *testing.T) (cmd *exec.Cmd, tmp string) {
	if os.Getenv("BROWSERPOOL_CHILD") != "" {
		return nil, ""
	}
	t.Parallel()
	tmp = tempDir(t)
	cmd = exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "BROWSERPOOL_CHILD=1", "TMPDIR="+tmp)
	return cmd, tmp
}

func TestKillLeavesNoProcessOrProfile(t *testing.T) {
	cmd, tmp := child(t)
	if cmd == nil {
		newSite(t, routes{"/": filler}).render(t, shared, Request{})
		fmt.Println("rendered")
		time.Sleep(time.Minute)
		return
	}
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	running := processesNaming(tmp)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if line != "rendered\n" || running < 3 {
		t.Fatalf("the child said %q and ran %d processes", line, running)
	}
	eventually(t, "everything is gone", func() bool {
		left, _ := os.ReadDir(tmp)
		return len(left) == 0 && processesNaming(tmp) == 0
	})
}

func TestFirstProcessReapsTheBrowsersChildren(t *testing.T) {
	cmd, _ := child(t)
	if cmd != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	if err := syscall.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		t.Fatal(err)
	}
	// Any browser is over this limit, so it is stopped at its first check-up.
	pool := New(Config{RecycleMemory: 1})
	defer pool.Close()
	newSite(t, routes{"/": filler}).render(t, pool, Request{})
	eventually(t, "no other process is left, not even a dead one", func() bool {
		left, _ := filepath.Glob("/proc/[0-9]*")
		return pool.Stats().Recycles == 1 && len(left) == 1 && left[0] == "/proc/"+strconv.Itoa(os.Getpid())
	})
}
