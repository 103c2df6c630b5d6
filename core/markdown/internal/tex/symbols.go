package tex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func pairsOf(list string) map[string]string {
	table := map[string]string{}
	fields := strings.Fields(list)
	for i := 0; i < len(fields); i += 2 {
		table[fields[i]] = fields[i+1]
	}
	return table
}

var symbols = pairsOf(`
	α \alpha β \beta γ \gamma δ \delta ϵ \epsilon ε \varepsilon ζ \zeta η \eta θ \theta ϑ \vartheta ι \iota κ \kappa λ \lambda
	μ \mu µ \mu ν \nu ξ \xi π \pi ϖ \varpi ρ \rho ϱ \varrho σ \sigma ς \varsigma τ \tau υ \upsilon ϕ \phi φ \varphi χ \chi ψ \psi
	ω \omega Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Υ \Upsilon Φ \Phi Ψ \Psi Ω \Omega
	− - ∗ * ± \pm ∓ \mp × \times ÷ \div ⋅ \cdot · \cdot ∘ \circ ∙ \bullet ⋆ \star ⊕ \oplus ⊗ \otimes ⊙ \odot † \dagger
	≤ \leq ≥ \geq ⩽ \leqslant ⩾ \geqslant ≠ \neq ≈ \approx ≡ \equiv ∼ \sim ≃ \simeq ≅ \cong ∝ \propto ≪ \ll ≫ \gg ≺ \prec ≻ \succ
	∈ \in ∉ \notin ∋ \ni ⊂ \subset ⊃ \supset ⊆ \subseteq ⊇ \supseteq ∪ \cup ∩ \cap ∖ \setminus ∅ \emptyset
	∀ \forall ∃ \exists ¬ \neg ∧ \wedge ∨ \vee ⊢ \vdash ⊨ \models ⊤ \top ⊥ \perp ∣ \mid ∥ \parallel ‖ \|
	→ \to ← \leftarrow ↔ \leftrightarrow ⇒ \Rightarrow ⇐ \Leftarrow ⇔ \Leftrightarrow ↦ \mapsto ⟶ \longrightarrow
	⟹ \implies ⟺ \iff ↑ \uparrow ↓ \downarrow ⇌ \rightleftharpoons
	∑ \sum ∏ \prod ∐ \coprod ∫ \int ∬ \iint ∭ \iiint ∮ \oint ⋃ \bigcup ⋂ \bigcap ⨁ \bigoplus ⨂ \bigotimes
	∞ \infty ∂ \partial ∇ \nabla ℏ \hbar ℓ \ell ℜ \Re ℑ \Im ℵ \aleph ∠ \angle √ \surd ′ ' ″ '' ° {}^\circ ℎ h
	… \ldots ⋯ \cdots ⋮ \vdots ⋱ \ddots ⟨ \langle ⟩ \rangle 〈 \langle 〉 \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil
	ℝ \mathbb{R} ℕ \mathbb{N} ℤ \mathbb{Z} ℚ \mathbb{Q} ℂ \mathbb{C} ℙ \mathbb{P} ℒ \mathcal{L} ℋ \mathcal{H} ℱ \mathcal{F}
	{ \{ } \} # \# $ \$ % \% & \& _ \_ \ \backslash ~ \sim ^ \wedge`)

// accents is keyed by the element and the mark.
var accents = pairsOf(`
	mover^ \hat moverˆ \hat mover̂ \hat mover~ \tilde mover˜ \tilde mover¯ \bar mover‾ \overline mover― \overline moverˉ \bar
	mover→ \vec mover⃗ \vec mover˙ \dot mover¨ \ddot moverˇ \check mover˘ \breve mover⏞ \overbrace
	munder_ \underline munder― \underline munder¯ \underline munder⏟ \underbrace`)

var matrices = pairsOf(`() pmatrix [] bmatrix {} Bmatrix || vmatrix ∣∣ vmatrix ‖‖ Vmatrix { cases`)

var variants = pairsOf(`bold \mathbf bold-italic \boldsymbol double-struck \mathbb script \mathcal fraktur \mathfrak
	sans-serif \mathsf monospace \mathtt normal \mathrm`)

var textEscapes = strings.NewReplacer(`\`, `\textbackslash `, "{", `\{`, "}", `\}`, "$", `\$`, "%", `\%`, "#", `\#`, "&", `\&`, "_", `\_`)

func isFunction(name string) bool {
	switch name {
	case "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan", "log", "ln", "exp",
		"det", "dim", "ker", "deg", "gcd", "arg", "Pr", "lim", "max", "min", "sup", "inf":
		return true
	}
	return false
}

func takesLimits(operator string) bool {
	return isFunction(operator) || utf8.RuneCountInString(operator) == 1 && strings.ContainsAny(operator, "∑∏∐∫∬∮⋃⋂⨁⨂")
}

func (c *converter) token(name, text, variant string) {
	first, size := utf8.DecodeRuneInString(text)
	command := variants[variant]
	switch {
	case text == "":
		return
	case isFunction(text):
		c.write(`\` + text)
		return
	case name == "mtext" || name == "ms":
		c.write(`\text{` + textEscapes.Replace(text) + "}")
		return
	case name != "mn" && command == "" && size < len(text) && first < utf8.RuneSelf && unicode.IsLetter(first):
		command = `\mathrm`
	case variant == "normal" && (first >= utf8.RuneSelf || !unicode.IsLetter(first)):
		command = ""
	}
	if command != "" {
		c.write(command + "{")
		defer c.write("}")
	}
	for _, r := range text {
		c.character(r)
	}
}

func (c *converter) character(r rune) {
	const firstInvisible, lastInvisible, firstStyled, lastStyled = 0x2061, 0x2064, 0x1D400, 0x1D7FF
	switch {
	case r >= firstInvisible && r <= lastInvisible:
	case r >= firstStyled && r <= lastStyled:
		plain, _ := utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		if command := alphabetOf(r - firstStyled); command != "" {
			c.write(command + "{" + string(plain) + "}")
		} else if plain != r {
			c.character(plain)
		}
	case symbols[string(r)] != "":
		c.write(symbols[string(r)])
	default:
		c.write(string(r))
	}
}

// alphabetOf names the style of a Latin letter in Unicode's mathematical alphabets.
func alphabetOf(offset rune) string {
	const letters = 52
	alphabets := [...]string{`\mathbf`, "", `\boldsymbol`, `\mathcal`, `\mathcal`, `\mathfrak`, `\mathbb`, `\mathfrak`,
		`\mathsf`, `\mathsf`, `\mathsf`, `\mathsf`, `\mathtt`}
	if index := int(offset / letters); index < len(alphabets) {
		return alphabets[index]
	}
	return ""
}

func spaceOf(width string) string {
	ems, err := strconv.ParseFloat(strings.TrimSuffix(width, "em"), 64)
	switch {
	case err != nil || ems <= 0:
		return ""
	case ems >= 1:
		return `\quad`
	}
	return `\,`
}

func enclosureOf(notation string) string {
	switch {
	case notation == "top":
		return `\overline`
	case notation == "bottom":
		return `\underline`
	case notation == "radical":
		return `\sqrt`
	case strings.Contains(notation, "strike"):
		return `\cancel`
	}
	return `\boxed`
}
