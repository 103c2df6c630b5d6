// Package onnx builds ONNX graphs and runs them on ONNX Runtime, which it loads at run time.
package onnx

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// The format's version, that of its operators, and its codes for types.
const (
	irVersion, opset                = 9, 20
	floatTensor, int64Tensor        = 1, 7
	floatValue, intValue, intsValue = 1, 2, 7
	externalData                    = 1
)

// message is a protocol buffer. The field numbers are those of onnx.proto.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) child(field protowire.Number, value message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.child(field, message(value))
}

// Value names a tensor of a graph.
type Value string

// Attribute is a fixed argument of an operator.
type Attribute message

// Int makes an attribute.
func Int(name string, value int) Attribute {
	return Attribute(message{}.text(1, name).number(20, intValue).number(3, value))
}

// Ints makes an attribute.
func Ints(name string, values ...int) Attribute {
	m := message{}.text(1, name).number(20, intsValue)
	for _, value := range values {
		m = m.number(8, value)
	}
	return Attribute(m)
}

// Float makes an attribute.
func Float(name string, value float32) Attribute {
	m := protowire.AppendTag(message{}.text(1, name).number(20, floatValue), 2, protowire.Fixed32Type)
	return protowire.AppendFixed32(m, math.Float32bits(value))
}

// Graph is a computation from lists of integers to one tensor of floats. Its zero value is empty.
type Graph struct {
	body   message
	inputs []Value
	nodes  int
}

func declaration(name Value, elementType int) message {
	return message{}.text(1, string(name)).child(2, message{}.child(1, message{}.number(1, elementType)))
}

// Input declares the next list that Session.Run takes.
func (g *Graph) Input(name Value) Value {
	g.body, g.inputs = g.body.child(11, declaration(name, int64Tensor)), append(g.inputs, name)
	return name
}

// Weight declares a tensor of floats that lies in a file of the session's folder.
func (g *Graph) Weight(name string, shape []int, file string, offset, length int) Value {
	tensor := message{}.text(8, name).number(2, floatTensor).number(14, externalData)
	for _, size := range shape {
		tensor = tensor.number(1, size)
	}
	for _, entry := range [][2]string{{"location", file}, {"offset", strconv.Itoa(offset)}, {"length", strconv.Itoa(length)}} {
		tensor = tensor.child(13, message{}.text(1, entry[0]).text(2, entry[1]))
	}
	g.body = g.body.child(5, tensor)
	return Value(name)
}

// Operator adds nodes of one kind to a graph.
type Operator func(inputs ...Value) Value

// Op returns the standard operator of that name.
func (g *Graph) Op(name string, attributes ...Attribute) Operator {
	return func(inputs ...Value) Value {
		g.nodes++
		output := name + strconv.Itoa(g.nodes)
		node := message{}.text(4, name).text(2, output)
		for _, input := range inputs {
			node = node.text(1, string(input))
		}
		for _, attribute := range attributes {
			node = node.child(5, message(attribute))
		}
		g.body = g.body.child(1, node)
		return Value(output)
	}
}

// Ints adds a constant list.
func (g *Graph) Ints(values ...int) Value { return g.Op("Constant", Ints("value_ints", values...))() }

func (g *Graph) model(output Value) []byte {
	graph := g.body.text(2, "forage").child(12, declaration(output, floatTensor))
	return message{}.number(1, irVersion).child(8, message{}.number(2, opset)).child(7, graph)
}
