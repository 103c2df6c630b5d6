package models

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"forage/core/models/internal/bert"
)

const weightsFile, vocabularyFile = "model.safetensors", "vocab.txt"

// spec is a published model at a fixed revision.
type spec struct {
	role, repository, revision string
	weightsSum                 string
	head                       bert.Head
	maxTokens                  int
}

var (
	rerankerSpec = spec{
		role: "reranking", repository: "cross-encoder/ms-marco-MiniLM-L6-v2", revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
		weightsSum: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae", head: bert.Classifier, maxTokens: 512,
	}
	embedderSpec = spec{
		role: "embedding", repository: "sentence-transformers/all-MiniLM-L6-v2", revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		weightsSum: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db", head: bert.Mean, maxTokens: 256,
	}
)

// Both models have the same vocabulary.
const vocabularySum = "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"

func (s spec) name() string { return path.Base(s.repository) }

// file is a model's file on this machine, with its SHA-256.
type file struct{ path, sum string }

func (s spec) files(dir string) (weights, vocabulary file) {
	dir = filepath.Join(dir, s.name())
	return file{filepath.Join(dir, weightsFile), s.weightsSum}, file{filepath.Join(dir, vocabularyFile), vocabularySum}
}

func (f file) check() error {
	content, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer content.Close()
	return copyChecked(io.Discard, content, f.path, f.sum)
}

func copyChecked(to io.Writer, from io.Reader, name, sum string) error {
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, hash), from); err != nil {
		return fmt.Errorf("copying %s: %w", name, err)
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != sum {
		return fmt.Errorf("%s is damaged or is another file: its SHA-256 is not %s", name, sum)
	}
	return nil
}

const runtimeVersion = "1.23.2"

// release is an archive of ONNX Runtime, and the library in it.
type release struct{ url, sum, library string }

func localRelease() (release, bool) {
	const linux, mac = "libonnxruntime.so." + runtimeVersion, "libonnxruntime." + runtimeVersion + ".dylib"
	address := func(platform string) string {
		return fmt.Sprintf("https://github.com/microsoft/onnxruntime/releases/download/v%s/onnxruntime-%s-%[1]s.tgz", runtimeVersion, platform)
	}
	local, found := map[string]release{
		"linux/amd64":  {address("linux-x64"), "1fa4dcaef22f6f7d5cd81b28c2800414350c10116f5fdd46a2160082551c5f9b", linux},
		"linux/arm64":  {address("linux-aarch64"), "7c63c73560ed76b1fac6cff8204ffe34fe180e70d6582b5332ec094810241e5c", linux},
		"darwin/amd64": {address("osx-x86_64"), "d10359e16347b57d9959f7e80a225a5b4a66ed7d7e007274a15cae86836485a6", mac},
		"darwin/arm64": {address("osx-arm64"), "b4d513ab2b26f088c66891dbbc1408166708773d7cc4163de7bdca0e9bbb7856", mac},
	}[runtime.GOOS+"/"+runtime.GOARCH]
	return local, found
}
