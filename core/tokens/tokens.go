// Package tokens measures text in cl100k tokens.
//
// The tokenizer takes 16 ms per 100 KB, more than the rest of a scrape. But no token spans the end of a
// run of letters, so text is cut there into pieces, and the count of each piece is remembered.
package tokens

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

// longestToken is the size in bytes of the longest entry of the vocabulary.
const longestToken = 128

var tokenizer = sync.OnceValue(codec.NewCl100kBase)

// Fit returns the length in bytes of a prefix of text that has at most limit tokens: all of text if
// it fits, and otherwise as much as fits, give or take a word.
func Fit(text string, limit int) int {
	if fitsByBound(text, limit) {
		return len(text)
	}
	for end := 0; end < len(text); {
		if len(text)-end <= limit {
			break
		}
		piece := text[end : end+pieceLength(text[end:], limit*longestToken+utf8.UTFMax)]
		cost := count(piece)
		if cost > limit {
			return end + fitPiece(piece, limit)
		}
		limit -= cost
		end += len(piece)
	}
	return len(text)
}

// fitsByBound tries to show that text fits without running the tokenizer: a token has at least one byte.
func fitsByBound(text string, limit int) bool {
	for len(text) > limit && limit >= 0 {
		piece := text[:pieceLength(text, len(text))]
		if cost, _, _ := remembered(piece); cost > 0 {
			limit -= cost
		} else {
			limit -= len(piece)
		}
		text = text[len(piece):]
	}
	return limit >= 0
}

// fitPiece cuts inside a piece, for text that has no word ends to cut at.
func fitPiece(piece string, limit int) int {
	_, parts, _ := tokenizer().Encode(piece)
	end := 0
	for _, part := range parts[:limit] {
		end += len(part)
	}
	// A prefix may merge into other tokens than it did within the whole.
	for end > 0 && (!utf8.RuneStart(piece[end]) || count(piece[:end]) > limit) {
		end--
	}
	return end
}

// pieceLength is where the first run of letters in text ends, looking no further than most bytes.
func pieceLength(text string, most int) int {
	inLetters := false
	for i := 0; i < len(text); {
		letter, size := (text[i]|0x20)-'a' < 26, 1
		if text[i] >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRuneInString(text[i:])
			letter = unicode.IsLetter(r)
		}
		if (inLetters && !letter) || i >= most {
			return i
		}
		inLetters = letter
		i += size
	}
	return len(text)
}

// A slot holds the high bits of a piece's hash above its count.
const (
	slotBits  = 18
	countMask = 1<<16 - 1
)

var (
	slots [1 << slotBits]atomic.Uint64
	seed  = maphash.MakeSeed()
)

// remembered returns the count of piece, or 0, with the slot and the tag to remember it under.
func remembered(piece string) (cost int, slot *atomic.Uint64, tag uint64) {
	hash := maphash.String(seed, piece)
	slot, tag = &slots[hash&(1<<slotBits-1)], hash&^countMask
	if held := slot.Load(); held&^countMask == tag {
		cost = int(held & countMask)
	}
	return cost, slot, tag
}

func count(piece string) int {
	cost, slot, tag := remembered(piece)
	if cost == 0 {
		// Counting fails only in a strict mode that is not used here.
		cost, _ = tokenizer().Count(piece)
		if cost <= countMask {
			slot.Store(tag | uint64(cost))
		}
	}
	return cost
}
