package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A customHash is a kind of Set function that providers have, and the recipe that should equal it.
type customHash struct {
	name string
	// member is the type of the set's elements, as a schema writes it.
	member string
	rules  string
	// generate returns an element as JSON has it, and as the SDK hands it to the function.
	generate func(*generator) (plain, inSDK any)
	// text is what the function takes the CRC of.
	text func(any) string
}

const (
	exportType    = `["object", {"path": "string", "target": "string"}]`
	privilegeStep = `"replace": " ", "with": "_", "upper": true`
	exportsStep   = `"field": "exports", "each": [{"field": "path", "suffix": ";"}, {"field": "target", "suffix": ";"}]`
)

var customHashes = []customHash{
	{"what follows the last slash", `"string"`, recipe("s", `{"replace": "(?s)^.*/", "with": ""}`), linkText,
		func(v any) string { return v.(string)[strings.LastIndexByte(v.(string), '/')+1:] }},
	{"a link from projects/ on, or nothing", `"string"`, recipe("s", `{"replace": "(?s)^(?:.*?(projects/.*)|.*)$", "with": "$1"}`), linkText,
		func(v any) string {
			if at := strings.Index(v.(string), "projects/"); at >= 0 {
				return v.(string)[at:]
			}
			return ""
		}},
	{"lower case without spaces", `"string"`, recipe("s", `{"replace": " ", "with": "", "lower": true}`), casedText,
		func(v any) string { return strings.ReplaceAll(strings.ToLower(v.(string)), " ", "") }},
	{"capitals, with underscores for spaces", `"string"`, recipe("s", "{"+privilegeStep+"}"), casedText, privilegeText},
	{"a principal, then each such privilege", `["object", {"principal": "string", "privileges": ["set", "string"]}]`,
		recipe("s", `{"field": "principal", "lower": true}, {"field": "privileges", "prefix": "|", `+privilegeStep+"}") +
			"," + recipe("s.privileges", "{"+privilegeStep+"}"),
		grant, func(v any) string {
			parts := []string{strings.ToLower(v.(map[string]any)["principal"].(string))}
			for _, privilege := range v.(map[string]any)["privileges"].(*schema.Set).List() {
				parts = append(parts, privilegeText(privilege))
			}
			return strings.Join(parts, "|")
		}},
	{"two fields of each block in a nested set", filerType("set"),
		recipe("s", `{"field": "name", "suffix": ";"}, {"field": "options", "members": "bracketed", "suffix": ";"}, {`+exportsStep+"}"),
		filer(true), filerText(false)},
	{"the blocks of a nested list, sorted", filerType("list"),
		recipe("s", `{"field": "name", "suffix": ";"}, {"field": "options", "members": "bracketed", "suffix": ";"}, {"members": "sorted", `+exportsStep+"}"),
		filer(false), filerText(true)},
}

type recipeAnswer struct {
	Function string          `json:"function"`
	Schema   json.RawMessage `json:"schema"`
	Rules    string          `json:"rules"`
	Elements []any           `json:"elements"`
	Order    []int           `json:"order"`
}

func recipeCase(g *generator) any {
	custom := pick(g, customHashes...)
	set := schema.NewSet(hashOf(custom.text), nil)
	answer := recipeAnswer{
		Function: custom.name,
		Schema:   json.RawMessage(`{"attributes": {"s": {"type": ["set", ` + custom.member + `], "optional": true}}}`),
		Rules:    `{"rule": [` + custom.rules + "]}",
	}
	for range pick(g, 1, 2, 5) {
		plain, inSDK := custom.generate(g)
		answer.Elements = append(answer.Elements, plain)
		set.Add(inSDK)
	}
	answer.Order = codesInOrder(set)
	return answer
}

func recipe(path, parts string) string {
	return fmt.Sprintf(`{"path": %q, "hash": [%s]}`, path, parts)
}

func hashOf(text func(any) string) schema.SchemaSetFunc {
	return func(v any) int { return schema.HashString(text(v)) }
}

func words(g *generator, choices ...string) string {
	var text strings.Builder
	for range pick(g, 0, 1, 2, 3, 6) {
		text.WriteString(pick(g, choices...))
	}
	return text.String()
}

func linkText(g *generator) (any, any) {
	text := words(g, "/", "projects/", "projects", "https://api.test/v1/", "zones/a", "\n", "é", "$1")
	return text, text
}

// casedText is words, or else a run of code points from the planes that have letters with case. The
// suite's usual number of cases covers those planes several times.
func casedText(g *generator) (any, any) {
	text := words(g, " ", "use", "Catalog", "_", "ß", "İ", "ΟΣ", "ǅ", "ᾳ", "\t")
	if g.chance(50) {
		const run = 1024
		first := rune(g.IntN(2<<16/run) * run)
		var letters []rune
		for letter := first; letter < first+run; letter++ {
			if !unicode.Is(unicode.Cs, letter) {
				letters = append(letters, letter)
			}
		}
		text = string(letters)
	}
	return text, text
}

func privilegeText(v any) string {
	return strings.ToUpper(strings.ReplaceAll(v.(string), " ", "_"))
}

func texts(g *generator, choices ...string) []any {
	texts := []any{}
	for range pick(g, 0, 1, 2, 4) {
		texts = append(texts, words(g, choices...))
	}
	return texts
}

func grant(g *generator) (any, any) {
	principal, privileges := words(g, "Data", "team", " "), texts(g, "use", "USE", " ", "_", "schema")
	return map[string]any{"principal": principal, "privileges": privileges},
		map[string]any{"principal": principal, "privileges": schema.NewSet(hashOf(privilegeText), privileges)}
}

func filerType(nesting string) string {
	return `["object", {"name": "string", "options": ["set", "string"], "exports": ["` + nesting + `", ` + exportType + `]}]`
}

func filer(isSet bool) func(*generator) (any, any) {
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	export := &schema.Resource{Schema: map[string]*schema.Schema{"path": text, "target": text}}
	return func(g *generator) (any, any) {
		name, options, exports := words(g, "nfs", "1"), texts(g, "ro", "sync", " "), []any{}
		for _, path := range texts(g, "/a", "/b") {
			exports = append(exports, map[string]any{"path": path, "target": words(g, "/data", ";")})
		}
		inSDK := map[string]any{"name": name, "options": schema.NewSet(schema.HashSchema(text), options), "exports": exports}
		if isSet {
			inSDK["exports"] = schema.NewSet(schema.HashResource(export), exports).List()
		}
		return map[string]any{"name": name, "options": options, "exports": exports}, inSDK
	}
}

func filerText(sorted bool) func(any) string {
	return func(v any) string {
		filer := v.(map[string]any)
		var exports []string
		for _, export := range filer["exports"].([]any) {
			exports = append(exports, fmt.Sprintf("%s;%s;", export.(map[string]any)["path"], export.(map[string]any)["target"]))
		}
		if sorted {
			slices.Sort(exports)
		}
		return fmt.Sprintf("%s;%s;%s", filer["name"], filer["options"].(*schema.Set).List(), strings.Join(exports, ""))
	}
}
