package metadata

import "strings"

// monthSpellings holds, for each month, its names and abbreviations in the languages of Europe,
// Turkey, Indonesia and the Arab world, with the genitives that dates use.
var monthSpellings = [12]string{
	"january jan januar jänner jän janvier janv enero ene gennaio gen janeiro januari stycznia styczeń sty ledna januára január января январь янв січня ocak tammikuuta ianuarie gener ιανουαρίου يناير",
	"february feb februar febr feber février fevrier févr fév febrero febbraio fevereiro fev februari lutego luty lut února februára február февраля февраль фев лютого şubat helmikuuta februarie febrer φεβρουαρίου فبراير",
	"march mar märz maerz mär mrz mars marzo março maart mrt marts marca marzec března március марта март мар березня mart maaliskuuta maret martie març μαρτίου مارس",
	"april apr avril avr abril abr aprile kwietnia kwiecień kwi dubna apríla április апреля апрель апр квітня nisan huhtikuuta aprilie απριλίου أبريل",
	"may mai mayo maggio mag maio mei maj maja května mája május мая май травня mayıs toukokuuta maig μαΐου مايو",
	"june jun juni juin junio giugno giu junho czerwca czerwiec cze června júna június июня июнь июн червня haziran kesäkuuta iunie juny ιουνίου يونيو",
	"july jul juli juillet juil julio luglio lug julho lipca lipiec lip července júla július июля июль июл липня temmuz heinäkuuta iulie juliol ιουλίου يوليو",
	"august aug août aout agosto ago augustus augusti sierpnia sierpień sie srpna augusta augusztus августа август авг серпня ağustos elokuuta agustus agost αυγούστου أغسطس",
	"september sep sept septembre septiembre setiembre settembre set setembro września wrzesień wrz září septembra szeptember сентября сентябрь сен сент вересня eylül syyskuuta septembrie setembre σεπτεμβρίου سبتمبر",
	"october oct oktober okt octobre octubre ottobre ott outubro out października październik paź října októbra október октября октябрь окт жовтня ekim lokakuuta octombrie οκτωβρίου أكتوبر",
	"november nov novembre noviembre novembro listopada listopadu lis novembra ноября ноябрь ноя листопада kasım marraskuuta noiembrie νοεμβρίου نوفمبر",
	"december dec dezember dez décembre déc diciembre dic dicembre dezembro desember des grudnia grudzień gru prosince decembra декабря декабрь дек грудня aralık joulukuuta decembrie desembre δεκεμβρίου ديسمبر",
}

var monthsByName = func() map[string]int {
	months := map[string]int{}
	for i, spellings := range monthSpellings {
		for name := range strings.FieldsSeq(spellings) {
			months[name] = i + 1
		}
	}
	return months
}()

// wordSet is a set of lower-case words.
type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[strings.ReplaceAll(word, "_", " ")] = true
	}
	return set
}
