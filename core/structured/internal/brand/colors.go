package brand

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const mostColors = 5

type color [3]uint8

func (c color) String() string { return fmt.Sprintf("#%02x%02x%02x", c[0], c[1], c[2]) }

// isGrey spots the whites, greys and blacks that every site has.
func (c color) isGrey() bool {
	const leastChroma = 32
	return slices.Max(c[:])-slices.Min(c[:]) < leastChroma
}

// brandColors takes the colours that the page names as its own, or else the ones it uses most.
func (s *styles) brandColors(themeColor string) (colors []string, source string) {
	source = unknown
	add := func(c color, from string) {
		if len(colors) < mostColors && !slices.Contains(colors, c.String()) {
			colors = append(colors, c.String())
			if source == unknown {
				source = from
			}
		}
	}
	for _, d := range s.declarations {
		if c, ok := parseColor(s.resolve(d.value)); ok && namesBrandColor(d.property) && (!c.isGrey() || mentions(d.property, "brand")) {
			add(c, "css-vars")
		}
	}
	if c, ok := parseColor(themeColor); ok && !c.isGrey() {
		add(c, "theme-color")
	}
	if len(colors) == 0 {
		for _, c := range s.commonColors() {
			add(c, "css-rule")
		}
	}
	return colors, source
}

func namesBrandColor(property string) bool {
	return strings.HasPrefix(property, "--") && mentions(property, "brand", "primary", "accent", "secondary") &&
		!mentions(property, "wp-admin", "--bs-", "text", "hover", "active", "disabled", "foreground", "border", "shadow", "contrast")
}

func (s *styles) commonColors() []color {
	var colors []color
	uses := map[color]int{}
	for _, d := range s.declarations {
		// WordPress and form libraries bring palettes of their own.
		if strings.HasPrefix(d.property, "--") || mentions(d.selector, ".has-", "error", "warning", "success", "alert", "social") {
			continue
		}
		if c, ok := parseColor(s.resolve(d.value)); ok && !c.isGrey() {
			if uses[c]++; uses[c] == 1 {
				colors = append(colors, c)
			}
		}
	}
	slices.SortStableFunc(colors, func(a, b color) int { return cmp.Compare(uses[b], uses[a]) })
	return colors
}

// parseColor reads the hex, rgb() and hsl() notations.
func parseColor(written string) (color, bool) {
	written = strings.ToLower(strings.TrimSpace(written))
	if digits, found := strings.CutPrefix(written, "#"); found {
		return parseHex(digits)
	}
	function, arguments, _ := strings.Cut(written, "(")
	fields := strings.FieldsFunc(arguments, func(r rune) bool { return strings.ContainsRune(" ,/)", r) })
	if len(fields) < 3 || (len(fields) > 3 && fields[3] == "0") {
		return color{}, false
	}
	var parts [3]float64
	for i := range parts {
		var err error
		if parts[i], err = strconv.ParseFloat(strings.TrimRight(fields[i], "%deg"), 64); err != nil {
			return color{}, false
		}
	}
	var c color
	for i := range c {
		switch strings.TrimSuffix(function, "a") {
		case "rgb":
			if strings.HasSuffix(fields[i], "%") {
				parts[i] *= 2.55
			}
			c[i] = channel(parts[i])
		case "hsl":
			c[i] = hslChannel([...]float64{0, 8, 4}[i], parts[0], parts[1]/100, parts[2]/100)
		default:
			return color{}, false
		}
	}
	return c, true
}

func parseHex(digits string) (c color, ok bool) {
	if len(digits) == 3 || len(digits) == 4 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if len(digits) != 6 && len(digits) != 8 {
		return c, false
	}
	rgb, err := strconv.ParseUint(digits[:6], 16, 24)
	return color{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb)}, err == nil
}

// hslChannel is the conversion given in CSS Color 4.
func hslChannel(offset, hue, saturation, lightness float64) uint8 {
	k := math.Mod(offset+math.Mod(hue, 360)/30+12, 12)
	return channel(255 * (lightness - saturation*min(lightness, 1-lightness)*max(-1, min(k-3, 9-k, 1))))
}

func channel(value float64) uint8 { return uint8(math.Round(max(0, min(255, value)))) }
