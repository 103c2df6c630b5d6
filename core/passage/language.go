package passage

import (
	"strings"
	"sync"
	"unicode"
)

const englishWords = `a about after also an and any are as at be been before being between but by can could did do does for
from had has have he her his how i if in into is it its many me much my not of on or other our s she should so some such than that the
their them then there these they this those to was we were what when where which while who whom whose why will with would you your`

// foreignWords are the function words of other widely used languages that are not also common in English.
const foreignWords = `aber als auch auf aus bei das dass dem den der des diese dieser durch ein eine einem einen einer eines er es für gab gibt
haben hatte im ist mit nach nicht noch oder sein seine sich sie sind über um und viele vom von wann waren warum welche welchem
welchen welcher welches wem wen wer werden wie wird wo wurde wurden zu zum zur
al como cuál cuáles cuándo cuantas cuanto cuantos de del dónde el en entre esta este fue fueron la las lo los más para por qué quién se sobre su sus un una
au aux avec ce cette combien dans du elle est et il le les ou où pas pourquoi quand quel quelle qui sont sur une
che della di gli nel perché quale sono da em não os qual quem uma een het hoe niet voor waar wat zijn och är på att jak się jest
а был была были было в во где да для до его ее же за и из или их к как какая какие каким каких какого какое какой каком какую
когда кем которые который кто ли на не но о об он она они от по почему при с сколько со у чего чем что это`

// unspacedWords are Chinese and Japanese particles and question words.
const unspacedWords = `的 了 是 在 和 有 什 么 哪 谁 吗 呢 什么 多少 哪个 哪些 哪里 哪一 是什 为什 如何 怎么 时候 么时 是谁 是多 の は を に が と で か です ます すか`

// commonWords tells for each function word whether it is English.
var commonWords = sync.OnceValue(func() map[string]bool {
	common := map[string]bool{}
	for _, list := range []string{unspacedWords, foreignWords, englishWords} {
		for entry := range strings.FieldsSeq(list) {
			common[strings.Map(fold, entry)] = list == englishWords
		}
	}
	return common
})

func isCommon(term string) bool {
	_, found := commonWords()[term]
	return found
}

// languageSample is how many words of a text are enough to judge it.
const languageSample = 200

// English is false when the texts, taken together, show signs of another language. The models know only English.
func English(texts ...string) bool {
	var english, foreign, total int
	for _, text := range texts {
		count := 0
		for w := range words(text) {
			if count++; count > languageSample {
				break
			}
			total++
			switch isEnglish, common := commonWords()[string(w.letters)]; {
			case isEnglish && len(w.letters) > 1:
				english++
			case common && !isEnglish, w.letters[0] > unicode.MaxASCII:
				foreign++
			}
		}
	}
	// Long prose without English function words is in a language that the lists lack.
	return foreign <= english && (total < languageSample/4 || english*25 >= total)
}
