package metadata

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxAuthors keeps the author a line of text, even for a paper by a thousand physicists.
const maxAuthors = 50

type nameList []string

func (l *nameList) add(name string) {
	if name != "" && !l.isFull() && !slices.Contains(*l, name) {
		*l = append(*l, name)
	}
}

func (l nameList) isFull() bool   { return len(l) >= maxAuthors }
func (l nameList) String() string { return strings.Join(l, ", ") }

var (
	// bylineLabels are followed by the author's name.
	bylineLabels = words(`by written_by posted_by published_by words_by story_by article_by authored_by submitted_by
		started_by post_by text_by reporting_by author authors author(s) about_the_author
		von autor autorin autoren autor*in autor:in verfasst_von geschrieben_von veröffentlicht_von gepostet_von ein_artikel_von
		ein_beitrag_von alles_von beitrag_von artikel_von ein_kommentar_von text_von erstellt_von par écrit_par publié_par rédigé_par auteur por escrito_por publicado_por autora
		di scritto_da autore door geschreven_door av af przez napisał автор yazar oleh penulis 作者 著者 記者 记者 글`)
	// colonLabels are too common to be a byline's label without a colon.
	colonLabels = words("text words writer 文")

	placeholders = words(`admin administrator author authors autor user guest unknown anonymous null none undefined default name
		by staff editor webmaster root super_user wpadmin about about_the_author view_all_posts read_more more follow share home profile
		log_in login sign_in sign_up register posted written published updated contributor contributors reply the
		topic_author publisher article comment comments mon tue wed thu fri sat sun von am`)
)

// cutBylineLabel cuts "By", "Written by:" and their like from the start of text.
func cutBylineLabel(text string) (rest string, found bool) {
	const longestLabel = 24
	rest = text
	for at, r := range text {
		if at > longestLabel {
			break
		}
		if r != ' ' && r != ':' && r != '：' {
			continue
		}
		if label := strings.ToLower(text[:at]); bylineLabels[label] || (r != ' ' && colonLabels[label]) {
			rest, found = strings.TrimLeft(text[at:], " :："), true
		}
	}
	return rest, found
}

// personName is a declared author without its label, or "" if it names nobody.
func personName(text string) string {
	const longestName = 200
	if len(text) > longestName {
		return ""
	}
	name := clean(text)
	if rest, found := cutBylineLabel(name); found && !startsWithParticle(name) {
		name = rest
	}
	name, _, _ = strings.Cut(name, " | ")
	name = strings.Trim(name, " ,;:|-–—•·@")
	if placeholders[strings.ToLower(name)] || utf8.RuneCountInString(name) < 2 || !strings.ContainsFunc(name, unicode.IsLetter) ||
		strings.HasPrefix(name, "Copyright") || strings.ContainsAny(name, "{<@©") || strings.Contains(name, "://") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "www.") {
		return ""
	}
	return name
}

// startsWithParticle spots names such as "Di Wang" and "Von Miller", whose first word is also a label.
func startsWithParticle(name string) bool {
	first, rest, _ := strings.Cut(name, " ")
	return (first == "Di" || first == "Von") && !strings.Contains(rest, " ")
}

var (
	nameJoiners = words("and & und et y e en och og i de del della da di du der den van von la le bin al el ter of for the")
	// nameEnders start what follows a name in a byline.
	nameEnders = words(`on in at am um updated published posted last reviewed edited fact follow share view read date written
		aktualisiert veröffentlicht publiziert stand senior staff contributor editor joined min monday tuesday wednesday thursday friday saturday sunday`)
)

// leadingName is the run of capitalised words that starts text: "Ann Lee" in "Ann Lee on May 1".
func leadingName(text string) string {
	if date, found := FindDate(text, ""); found {
		text = text[:date.Start]
	}
	if at := strings.IndexAny(text, "|•·/—–:»"); at >= 0 {
		text = text[:at]
	}
	fields := strings.Fields(text)
	length := 0
	for i, word := range fields {
		first, _ := utf8.DecodeRuneInString(word)
		if i > 0 && strings.HasSuffix(fields[i-1], ",") && startsJobTitle(fields[i:]) {
			break
		}
		lower := strings.ToLower(word)
		if nameEnders[lower] || (!nameJoiners[word] && (!unicode.IsLetter(first) || unicode.IsLower(first))) {
			break
		}
		if !nameJoiners[word] {
			length = i + 1
		}
	}
	const mostWordsPerName = 5
	name := strings.Join(fields[:length], " ")
	if length > mostWordsPerName*(1+strings.Count(name, ",")+strings.Count(name, " and ")) {
		return ""
	}
	return personName(name)
}

var jobWords = words(`editor writer reporter correspondent contributor columnist journalist director manager specialist expert founder
	co-founder ceo cto president head lead analyst engineer consultant coordinator representative strategist officer the`)

func startsJobTitle(fields []string) bool {
	return slices.ContainsFunc(fields, func(word string) bool { return jobWords[strings.ToLower(strings.TrimRight(word, ",."))] })
}

// looksLikePerson is for text that nothing marks as a name: two or three capitalised words.
func looksLikePerson(text string) bool {
	spaces := strings.Count(text, " ")
	return spaces >= 1 && spaces <= 2 && leadingName(text) == text && !strings.ContainsAny(text, "&,?!")
}

// markedName reads the text of an element that is marked as an author, where a handle is a name too.
func markedName(text string) string {
	const separators = " -–—|•·"
	text, _ = cutBylineLabel(strings.TrimLeft(text, separators))
	text, _, _ = strings.Cut(strings.TrimLeft(text, separators), " |")
	if !strings.Contains(text, " ") {
		if _, isDate := FindDate(text, ""); isDate {
			return ""
		}
		return personName(text)
	}
	name := leadingName(text)
	if rest := strings.TrimPrefix(text, name+" "); !strings.Contains(name, " ") && strings.Count(rest, " ") > 5 {
		return "" // The first word of a sentence.
	}
	return name
}
