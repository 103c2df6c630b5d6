package visibility

import "strings"

// byClasses is what convention says of some classes, and what the page's own rules say.
func (f *finder) byClasses(classes string) (how, byRule concealment) {
	for start := 0; start < len(classes); {
		end := start
		for end < len(classes) && classes[end] > ' ' {
			end++
		}
		class := classes[start:end]
		start = end + 1
		how = max(how, byConvention(class))
		if f.sheet.classes != nil {
			byRule = max(byRule, f.sheet.classes[class])
		}
	}
	if max(how, byRule) != shown && showsOnWideScreens(classes) {
		return shown, shown
	}
	return how, byRule
}

// byConvention knows the hiding classes of the common frameworks, as they act on a desktop screen.
func byConvention(class string) concealment {
	switch class {
	case "hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible", "ng-hide", "display-none", "dn",
		"uk-hidden", "w-condition-invisible", "w-hidden", "tw-hidden", "aok-hidden", "a-hidden", "!hidden",
		"sm:hidden", "md:hidden", "lg:hidden", "d-sm-none", "d-md-none", "d-lg-none",
		"hidden-lg", "hidden-desktop", "is-hidden-desktop", "elementor-hidden-desktop", "visible-xs",
		"w-form-done", "w-form-fail":
		return switchedOff
	case "sr-only", "sr-only-focusable", "visually-hidden", "visually-hidden-focusable", "visuallyhidden",
		"visuallyHidden", "VisuallyHidden", "screen-reader-text", "screen-reader-only", "screenreader-only",
		"screenreader", "show-for-sr", "is-sr-only", "u-sr-only", "tw-sr-only", "u-srOnly", "u-visually-hidden",
		"govuk-visually-hidden", "usa-sr-only", "element-invisible", "assistive-text", "offscreen",
		"elementor-screen-only", "cdk-visually-hidden", "a11y-hidden", "skip-link":
		return unreadable
	}
	return shown
}

// showsOnWideScreens finds a class that undoes a hiding one, as in "hidden md:block".
func showsOnWideScreens(classes string) bool {
	for class := range strings.FieldsSeq(classes) {
		if variant, utility, found := strings.Cut(class, ":"); found {
			if isWideVariant(variant) && isDisplayUtility(strings.Trim(strings.TrimPrefix(utility, "tw-"), "!")) {
				return true
			}
		} else if rest, found := strings.CutPrefix(class, "d-"); found {
			if size, utility, _ := strings.Cut(rest, "-"); isWideVariant(size) && isDisplayUtility(utility) {
				return true
			}
		}
	}
	return false
}

func isWideVariant(variant string) bool {
	switch variant {
	case "sm", "md", "lg", "xl", "2xl", "xxl", "tablet", "laptop", "desktop":
		return true
	}
	// These follow a neighbour that a click opens, or a width of the site's own.
	return strings.HasPrefix(variant, "min-") || strings.HasPrefix(variant, "@") ||
		containsAny(variant, "open", "checked", "active", "expanded")
}

func isDisplayUtility(utility string) bool {
	first, _, _ := strings.Cut(utility, "-")
	switch first {
	case "block", "flex", "grid", "inline", "table", "contents", "visible", "list":
		return true
	}
	return utility == "not-sr-only"
}
