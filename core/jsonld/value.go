package jsonld

import (
	"iter"
	"strings"

	"forage/core/dom"
)

// Kind is the JSON type of a Value.
type Kind uint8

// The kinds. A missing value is Null.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is a JSON value. Every method accepts nil, which stands for a missing value, so calls chain.
type Value struct {
	key string
	// literal is a scalar as the page wrote it, without a string's quotes.
	literal     string
	first, next *Value
	// target is the object that describes the same @id more fully.
	target *Value
	kind   Kind
}

// Kind is the JSON type of v.
func (v *Value) Kind() Kind {
	if v == nil {
		return Null
	}
	return v.kind
}

// Get is the property of an object, or of an array's first item, in any letter case. It follows @id.
func (v *Value) Get(key string) *Value {
	v = v.First()
	if v.Kind() != Object {
		return nil
	}
	if found := v.member(key); found != nil || v.target == nil {
		return found
	}
	return v.target.member(key)
}

func (v *Value) member(key string) *Value {
	for member := v.first; member != nil; member = member.next {
		if len(member.key) == len(key) && member.kind != Null && strings.EqualFold(member.key, key) {
			return member
		}
	}
	return nil
}

// Resolved is the fullest description of the thing that v refers to by @id, or else v.
func (v *Value) Resolved() *Value {
	if v != nil && v.target != nil {
		return v.target
	}
	return v
}

// First is the first item of an array, and any other value itself.
func (v *Value) First() *Value {
	for v.Kind() == Array {
		v = v.first
	}
	return v
}

// Items are the items of an array. Any other value is its own only item, as JSON-LD has it.
func (v *Value) Items() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		if v.Kind() != Array {
			if v.Kind() != Null {
				yield(v)
			}
			return
		}
		for item := v.first; item != nil; item = item.next {
			if item.kind != Null && !yield(item) {
				return
			}
		}
	}
}

// Members are the properties written in an object, in order.
func (v *Value) Members() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		if v.Kind() != Object {
			return
		}
		for member := v.first; member != nil; member = member.next {
			if !yield(member.key, member) {
				return
			}
		}
	}
}

// Text is a scalar, the first item of an array or an object's @value, trimmed and with its HTML
// entities decoded. It is "" for anything else.
func (v *Value) Text() string {
	v = v.First()
	if v.Kind() == Object {
		v = v.member("@value")
	}
	if v == nil {
		return ""
	}
	return strings.TrimSpace(dom.DecodeEntities(unescape(v.literal)))
}

// Name is the name of a thing, which may be given as a plain string.
func (v *Value) Name() string {
	if text := v.Text(); text != "" {
		return text
	}
	return v.Get("name").Text()
}

// URL is the address of a thing such as an image, which may be given as a plain string.
func (v *Value) URL() string {
	for _, address := range [...]*Value{v, v.Get("url"), v.Get("contentUrl")} {
		if text := address.Text(); text != "" {
			return text
		}
	}
	return ""
}

// Types are the names in @type, without the vocabulary's address or prefix.
func (v *Value) Types() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range v.Get("@type").Items() {
			if !yield(Term(name.literal)) {
				return
			}
		}
	}
}

// Is reports whether v has one of the given types.
func (v *Value) Is(types ...string) bool {
	for name := range v.Types() {
		for _, wanted := range types {
			if strings.EqualFold(name, wanted) {
				return true
			}
		}
	}
	return false
}

// IsArticle reports whether v is an Article or one of its many subtypes, posts included.
func (v *Value) IsArticle() bool {
	for name := range v.Types() {
		if strings.HasSuffix(name, "Article") || (strings.HasSuffix(name, "Posting") && name != "JobPosting") {
			return true
		}
	}
	return v.Is("article", "NewsArticle", "BlogPosting", "Report")
}

// Term cuts the vocabulary from a name such as "https://schema.org/Product" or "schema:Product".
func Term(name string) string {
	return name[strings.LastIndexAny(name, "/:#")+1:]
}
