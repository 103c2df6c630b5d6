// Package query reads what people type into a search box. Every text is a valid query.
package query

import (
	"slices"

	"forage/core/cache/terms"
)

// Op is the kind of an Expr.
type Op int

// The kinds.
const (
	Phrase Op = iota
	And
	Or
	Not
)

// Expr is a condition on a document. A nil Expr is no condition.
type Expr struct {
	Op Op
	// Terms are those of a Phrase, which may be just one.
	Terms    []string
	Operands []*Expr
}

// Terms makes a Phrase.
func Terms(phrase ...string) *Expr { return &Expr{Terms: phrase} }

// All holds when each operand does.
func All(operands ...*Expr) *Expr { return join(And, operands) }

// Any holds when some operand does.
func Any(operands ...*Expr) *Expr { return join(Or, operands) }

// Negate holds when operand does not.
func Negate(operand *Expr) *Expr {
	switch {
	case operand == nil:
		return nil
	case operand.Op == Not:
		return operand.Operands[0]
	}
	return &Expr{Op: Not, Operands: []*Expr{operand}}
}

func join(op Op, operands []*Expr) *Expr {
	joined := &Expr{Op: op}
	for _, operand := range operands {
		switch {
		case operand == nil:
		case operand.Op == op:
			joined.Operands = append(joined.Operands, operand.Operands...)
		default:
			joined.Operands = append(joined.Operands, operand)
		}
	}
	switch len(joined.Operands) {
	case 0:
		return nil
	case 1:
		return joined.Operands[0]
	}
	return joined
}

// Holds evaluates e on one document.
func (e *Expr) Holds(document *terms.Document) bool {
	if e == nil {
		return true
	}
	switch e.Op {
	case Phrase:
		return document.Has(e.Terms)
	case Or:
		return slices.ContainsFunc(e.Operands, func(operand *Expr) bool { return operand.Holds(document) })
	case Not:
		return !e.Operands[0].Holds(document)
	default:
		return !slices.ContainsFunc(e.Operands, func(operand *Expr) bool { return !operand.Holds(document) })
	}
}

// HasLongPhrase reports a phrase of more than two terms, which an index may match too freely.
func (e *Expr) HasLongPhrase() bool {
	return e != nil && (len(e.Terms) > 2 || slices.ContainsFunc(e.Operands, (*Expr).HasLongPhrase))
}

// Sides parts the operands of an And, or else e itself, into what must hold and what must not.
func (e *Expr) Sides() (wanted, unwanted []*Expr) {
	operands := []*Expr{e}
	if e.Op == And {
		operands = e.Operands
	}
	for _, operand := range operands {
		if operand.Op == Not {
			unwanted = append(unwanted, operand.Operands[0])
		} else {
			wanted = append(wanted, operand)
		}
	}
	if wanted == nil {
		wanted = []*Expr{Terms(terms.Every)}
	}
	return wanted, unwanted
}
