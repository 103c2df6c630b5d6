package outline

import "strings"

// conventions maps the parts of names that mean the same on most sites to the context that they open.
var conventions = func() map[uint32]Context {
	contexts := map[uint32]Context{Token("itemprop", "comment"): InReplies, Token("itemtype", "comment"): InReplies}
	for context, names := range map[Context]string{
		InReplies: "comment comments commentlist replies disqus kommentar kommentare commentaires comentarios",
		InClutter: "ad ads advert adverts advertisement sponsor sponsored promo newsletter subscribe cookie cookies " +
			"consent share social related sidebar breadcrumb breadcrumbs popup modal banner",
		InMath:    "katex mathjax mjx math equation",
		InListing: "highlight syntaxhighlighter gist hljs",
		InForum:   "forum topic thread question discussion replies",
		InStory:   "entrycontent articlecontent articlebody storybody",
	} {
		for name := range strings.FieldsSeq(names) {
			contexts[Token("", name)] |= context
		}
	}
	return contexts
}()
