package metadata

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// marks is what the attributes of an element say about its part in a byline.
type marks uint16

const (
	markAuthor marks = 1 << iota
	markUser
	markName
	markDate
	markPublished
	markModified
	// markDetail is about an author without being the name: a photo, a biography, a job title.
	markDetail
	markComment
	// markElsewhere is a box about other pages.
	markElsewhere
	markAside
	markPortrait
	// markDeclared is markup meant for machines, which holds anywhere on the page.
	markDeclared
)

// stems are sought at the start of each word of a class, id or similar attribute.
var stems = map[marks]string{
	markAuthor:    "author byline by-line autor auteur writer written postauthor postedby posted-by contributor verfasser",
	markUser:      "username user-name user-details user-link hnuser poster creator nickname u-author",
	markName:      "name fn",
	markDate:      "date datum time posted postdate pubdate created fecha",
	markPublished: "publish pubdate",
	markModified:  "updated update modified lastmod edited",
	markDetail:    "avatar bio desc role job position image img photo pic social credit label location authoriz authoris authorit",
	markComment:   "comment kommentar disqus reply replies review testimonial",
	markElsewhere: "joined related sidebar recommend popular trending recent latest teaser breadcrumb cookie newsletter dropdown menu modal caption",
	markPortrait:  "avatar gravatar headshot portrait",
	markAside:     "sr-only screen-reader visually-hidden visuallyhidden headerlink editsection tooltip",
}

type stem struct {
	text string
	mark marks
}

// stemsByStart indexes the stems by their first two letters, so that most words cost one look-up.
var stemsByStart = func() (index [32 * 32][]stem) {
	for mark, list := range stems {
		for text := range strings.FieldsSeq(list) {
			at := startIndex(text)
			index[at] = append(index[at], stem{text, mark})
		}
	}
	return index
}()

func startIndex(word string) int { return int(word[0]&31)<<5 | int(word[1]&31) }

func marksOf(names string) (found marks) {
	const longestScanned = 400
	names = names[:min(len(names), longestScanned)]
	afterLower := false
	for i := 0; i+1 < len(names); i++ {
		c := names[i]
		lower := 'a' <= c && c <= 'z'
		if lower && afterLower {
			continue
		}
		if afterLower = lower || ('A' <= c && c <= 'Z'); !afterLower {
			continue
		}
		for _, s := range stemsByStart[startIndex(names[i:])] {
			if len(names)-i >= len(s.text) && strings.EqualFold(names[i:i+len(s.text)], s.text) {
				found |= s.mark
			}
		}
	}
	return found
}

func elementMarks(n *html.Node) (found marks) {
	for _, attr := range n.Attr {
		switch attr.Key {
		case "class", "id", "data-testid":
			found |= marksOf(attr.Val)
		case "itemprop", "rel", "property":
			if declared := marksOf(attr.Val); declared&(markAuthor|markPublished|markModified) != 0 {
				found |= declared | markDeclared
			} else {
				found |= declared & (markName | markDate | markComment | markUser)
			}
		case "href":
			found |= linkMarks(attr.Val)
		case "datetime":
			found |= markDate
		}
	}
	switch n.DataAtom {
	case atom.Nav, atom.Figcaption:
		found |= markElsewhere
	case atom.Time:
		found |= markDate
	}
	return found
}

var (
	authorFolders = words("author authors autor autoren auteur auteurs autore contributors contributor writers")
	userFolders   = words("user users u member members profile")
)

// linkMarks spots a link to a person's page.
func linkMarks(href string) marks {
	href = strings.TrimSuffix(href, "/")
	folder := href[:max(0, strings.LastIndexByte(href, '/'))]
	folder = folder[strings.LastIndexByte(folder, '/')+1:]
	switch {
	case authorFolders[folder]:
		return markAuthor | markName
	case userFolders[folder]:
		return markUser
	}
	return 0
}
