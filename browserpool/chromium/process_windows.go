package chromium

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

func passPipes(cmd *exec.Cmd, in, out *os.File) error {
	handles := []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	return nil
}

// killGroup relies on Chromium's children ending with their parent.
func killGroup(process *os.Process) { _ = process.Kill() }

// startWatchdog starts none: the browser exits with its pipe, and the next start removes the profile.
func startWatchdog(int, string) (dismiss func()) { return func() {} }

func disarmLaunchers(string) {}

func lockProfile(profile string) (*os.File, error) {
	return os.Create(filepath.Join(profile, lockName))
}

// abandoned relies on Windows refusing to remove an open file.
func abandoned(profile string) bool {
	err := os.Remove(filepath.Join(profile, lockName))
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
