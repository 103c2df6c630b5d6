// Package bert runs the six-layer MiniLM models from their published weights.
package bert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"forage/core/models/internal/onnx"
)

const (
	layers, heads = 6, 12
	width         = 384
	normEpsilon   = 1e-12
)

// Head is what a model makes of its last layer.
type Head int

const (
	// Mean is the average of the tokens' vectors.
	Mean Head = iota
	// Classifier is one logit, from the first token.
	Classifier
)

// Model is safe for concurrent use.
type Model struct {
	session *onnx.Session
	outputs int
}

// Load prepares the safetensors file at path, which the caller has checked. The runtime maps the weights from it.
func Load(runtime *onnx.Runtime, path string, head Head) (*Model, error) {
	// The runtime refuses a link that leaves the folder, as those of Hugging Face's cache do.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	b := builder{file: filepath.Base(path)}
	if err := b.readIndex(path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var output onnx.Value
	model := &Model{outputs: 1}
	if head == Classifier {
		output = b.linear("classifier", b.Op("Tanh")(b.linear("bert.pooler.dense", b.encoder("bert.", true))))
	} else {
		output, model.outputs = b.Op("ReduceMean")(b.encoder("", false), b.Ints(0)), width
	}
	model.session, err = runtime.NewSession(&b.Graph, output, filepath.Dir(path))
	return model, err
}

// Run reads one sequence. Without batches there is no padding to compute.
func (m *Model) Run(input Input) ([]float32, error) {
	segments, positions := make([]int64, len(input.IDs)), make([]int64, len(input.IDs))
	for i := range positions {
		if positions[i] = int64(i); i >= input.First {
			segments[i] = 1
		}
	}
	output := make([]float32, m.outputs)
	return output, m.session.Run(output, input.IDs, segments, positions)
}

type builder struct {
	onnx.Graph
	file    string
	tensors map[string]struct {
		Shape   []int
		Offsets [2]int `json:"data_offsets"`
	}
	// start is where the offsets count from.
	start int
}

func (b *builder) readIndex(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var size int64
	if err := binary.Read(file, binary.LittleEndian, &size); err != nil {
		return err
	}
	b.start = binary.Size(size) + int(size)
	return json.NewDecoder(io.LimitReader(file, size)).Decode(&b.tensors)
}

func (b *builder) weight(name string) onnx.Value {
	tensor := b.tensors[name]
	return b.Weight(name, tensor.Shape, b.file, b.start+tensor.Offsets[0], tensor.Offsets[1]-tensor.Offsets[0])
}

func (b *builder) linear(name string, x onnx.Value) onnx.Value {
	return b.Op("Gemm", onnx.Int("transB", 1))(x, b.weight(name+".weight"), b.weight(name+".bias"))
}

func (b *builder) addAndNormalize(name string, x, y onnx.Value) onnx.Value {
	normalize := b.Op("LayerNormalization", onnx.Float("epsilon", normEpsilon))
	return normalize(b.Op("Add")(x, y), b.weight(name+".LayerNorm.weight"), b.weight(name+".LayerNorm.bias"))
}

// encoder gives a row for each token, or for the first alone, which spares most of the last layer.
func (b *builder) encoder(prefix string, firstOnly bool) onnx.Value {
	embed := func(kind onnx.Value) onnx.Value {
		return b.Op("Gather")(b.weight(prefix+"embeddings."+string(kind)+"_embeddings.weight"), b.Input(kind))
	}
	x := b.addAndNormalize(prefix+"embeddings", b.Op("Add")(embed("word"), embed("token_type")), embed("position"))
	for layer := range layers {
		name, all := fmt.Sprintf("%sencoder.layer.%d.", prefix, layer), x
		if firstOnly && layer == layers-1 {
			x = b.Op("Gather")(x, b.Ints(0))
		}
		x = b.addAndNormalize(name+"attention.output", x, b.linear(name+"attention.output.dense", b.attend(name+"attention.self.", x, all)))
		x = b.addAndNormalize(name+"output", x, b.linear(name+"output.dense", b.Op("Gelu")(b.linear(name+"intermediate.dense", x))))
	}
	return x
}

func (b *builder) attend(name string, x, all onnx.Value) onnx.Value {
	byHead := func(part string, of onnx.Value, order ...int) onnx.Value {
		return b.Op("Transpose", onnx.Ints("perm", order...))(b.Op("Reshape")(b.linear(name+part, of), b.Ints(-1, heads, width/heads)))
	}
	scale := b.Op("Constant", onnx.Float("value_float", float32(1/math.Sqrt(width/heads))))()
	shares := b.Op("Softmax")(b.Op("Mul")(b.Op("MatMul")(byHead("query", x, 1, 0, 2), byHead("key", all, 1, 2, 0)), scale))
	mixed := b.Op("MatMul")(shares, byHead("value", all, 1, 0, 2))
	return b.Op("Reshape")(b.Op("Transpose", onnx.Ints("perm", 1, 0, 2))(mixed), b.Ints(-1, width))
}
