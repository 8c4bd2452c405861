package main

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
)

func (g *generator) text() string {
	switch g.IntN(10) {
	case 0, 1:
		return ""
	case 2:
		// The SDK escapes nothing, so these imitate its own punctuation.
		return pick(g, ";", "a;b", "a:b", "<", ">;", "(", ");", "{", "[a:b;]", "0", "1", "true", " ", "\x00", "\n", `"\`)
	case 3:
		// In NFC and out of it: combining marks, a singleton, Hangul jamo, marks out of order.
		return pick(g, "\u00e9", "e\u0301", "\u212b", "\u00c5", "\u1112\u1161\u11ab", "\ud55c", "q\u0307\u0323", "\u0338", "\u0958", "\U0001f600")
	case 4:
		// Lengths on both sides of any fixed-size copy or CRC block.
		return strings.Repeat("0123456789", 30)[:g.IntN(pick(g, 40, 300))]
	case 5:
		if g.collides {
			return pick(g, "qgrrqwm", "bwjlhwqi", "aobqoa", "zhpngujg")
		}
	}
	return pick(g, "a", "b", "A", "web", "api", "tcp", "10.0.0.0/8")
}

func (g *generator) mapKey() string {
	if g.chance(25) {
		return pick(g, "%", "#", "", "a.b", "a.%", "a.#", ".", "0", "a:b", "k;", "e\u0301", "\uff5e", "\U0001f600")
	}
	return pick(g, "a", "b", "B", "env", "name")
}

func (g *generator) integer() json.Number {
	if g.chance(g.misfits) {
		return pick[json.Number](g, "1.5", "-0.25", "9223372036854775808", "-9223372036854775809", "1e30")
	}
	var n int64
	switch g.IntN(10) {
	case 0, 1:
	case 2:
		n = pick[int64](g, math.MaxInt64, math.MinInt64, 1<<53, 1<<53+1, -(1<<53 + 1), 1<<31, 1<<32)
		if g.collides && g.chance(50) {
			n = pick[int64](g, 139896230568, 225639828851)
		}
	case 3, 4:
		n = int64(g.Uint64()) >> g.IntN(64)
	case 5:
		n = int64(math.Pow10(g.IntN(19))) - g.Int64N(2)
	default:
		n = g.Int64N(6) - 1
	}
	return json.Number(strconv.FormatInt(n, 10))
}

func (g *generator) float() json.Number {
	var f float64
	switch g.IntN(10) {
	case 0:
		return pick[json.Number](g, "0", "0.0", "-0", "-0.0", "0e5")
	case 1:
		return g.integer()
	case 2:
		return pick[json.Number](g, "5e-324", "2.2250738585072014e-308", "1.7976931348623157e308", "1e23", "1.0", "1E2", "1e-400",
			"0.1", "0.10000000000000000001", "0.30000000000000004", "123456789.5", "3.141592653589793238462643383279")
	case 3:
		f = math.Float64frombits(g.Uint64N(math.Float64bits(math.Inf(1))))
	case 4, 5:
		return g.powerOfTwo()
	case 6:
		// Around the two places where Go turns to exponents.
		f = pick(g, 1, 1.5, 9.99999, 1.234567) * math.Pow10(g.IntN(32)-9)
	case 7:
		f = math.Ldexp(g.Float64(), g.IntN(100)-30)
	default:
		f = float64(g.IntN(12)) / 4
	}
	return json.Number(pick(g, "", "", "-") + strconv.FormatFloat(f, 'g', -1, 64))
}

// powerOfTwo matters because floats are spaced unevenly around one. It is
// written in full or in the fewest digits, which travel differently.
func (g *generator) powerOfTwo() json.Number {
	exponent := pick(g, g.IntN(200)-100, g.IntN(2098)-1074)
	f := math.Ldexp(pick(g, 1.0, 1.0, -1.0), exponent)
	if g.chance(50) {
		return json.Number(new(big.Rat).SetFloat64(f).FloatString(max(0, -exponent)))
	}
	return json.Number(strconv.FormatFloat(f, 'g', -1, 64))
}
