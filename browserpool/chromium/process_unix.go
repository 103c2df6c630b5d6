//go:build unix

package chromium

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

func passPipes(cmd *exec.Cmd, in, out *os.File) error {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func killGroup(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }

// watchdogScript cleans up if its input closes without a line, which is what kill -9 does to it.
const watchdogScript = `read -r line && exit; kill -9 "-$1"; rm -rf "$2"; sleep 1; rm -rf "$2"`

// startWatchdog returns the function that sends the watchdog home. Without a shell there is none:
// the browser still exits with its pipe, and the next start removes the profile.
func startWatchdog(pid int, profile string) (dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "forage-watchdog", strconv.Itoa(pid), profile)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || startChild(cmd) != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(input, "\n")
		waitChild(cmd)
	}
}

// disarmLaunchers shadows the programs to which Chromium hands mailto: and the like without asking.
func disarmLaunchers(profile string) {
	if nothing, err := exec.LookPath("true"); err == nil {
		_ = os.Symlink(nothing, filepath.Join(profile, "xdg-email"))
		_ = os.Symlink(nothing, filepath.Join(profile, "xdg-open"))
	}
}

func lockProfile(profile string) (*os.File, error) {
	lock, err := os.Create(filepath.Join(profile, lockName))
	if err != nil {
		return nil, err
	}
	return lock, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func abandoned(profile string) bool {
	lock, err := os.Open(filepath.Join(profile, lockName))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer lock.Close()
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
