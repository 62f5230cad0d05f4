package formula

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/engine"
)

func newEnv() *Env {
	return &Env{Variables: []engine.Value{engine.Int(7), engine.String("2.5"), engine.String("abc"), {}}, Random: rand.New(rand.NewPCG(1, 2))}
}

func compile(text string) (Formula, error) {
	slots := map[string]int{"seven": 0, "price": 1, "word": 2, "unset": 3}
	return Scope{Slot: func(name string) int { return slots[name] }}.Compile(text)
}

func evaluate(text string) (engine.Value, error) {
	f, err := compile(text)
	if err != nil {
		return null, err
	}
	return f(newEnv())
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"1 + 2 * 3 - 4 / 3": "6", "(1 + 2) * -3": "-9", "7 / 2": "3", "7 / 2.0": "3.5", "-7 % 3": "-1", "10 - 3 - 2": "5", "1e2": "100",
		"1 | 2 + 4": "7", "6 & 3 # 1": "3", "1 << 4 >> 1": "8", "~1": "-2", "-9223372036854775808": "-9223372036854775808",
		"NOT :seven = 1": "true", "1 = 1 and 2 <> 2 or 3 >= 3": "true", "5 and 0": "false", "0 and 1 / 0": "false", "1 or 1 / 0": "true",
		"null + 1": "NULL", "null = null": "NULL", "1 + null is null": "true", "1 IS NOT NULL": "true", "1 notnull": "true", "(1 < 2) is true": "true",
		"CASE WHEN :seven < 5 THEN 1 WHEN :seven < 9 THEN 2 ELSE 1 / 0 END": "2", "case when false then 1 end": "NULL",
		":price * 2": "5", ":word": "abc", "abs(-17)": "17", "int(5.4 + 3.8)": "9", "double(3) / 2": "1.5", "mod(54, 32)": "22", "POW(2, 10)": "1024",
		"greatest(5, 4.5, 3)": "5", "least(5, 4, 2.1)": "2.1", "sqrt(abs(null))": "NULL", "random(3, 3) -- fixed": "3",
		// These are the examples in pgbench's manual.
		"hash(10, 5432)": "-5817877081768721676", "hash_fnv1a(10, 5432)": "-7793829335365542153",
	} {
		if got, err := evaluate(text); err != nil || got.String() != want {
			t.Errorf("%s: got %v and %v, want %s", text, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"1 +": "ends too soon", "random(1, 10);": `from ";" on`, "'abc'": "no texts", "randon(1, 2)": `"random"`, "random(1)": "it takes 2", "debug(1)": "debug() is not supported",
		"99999999999999999999": "too large", "9223372036854775807 + 1": "64 bits", "1 / 0": "by zero", "1 % 0.2": "by zero", "true + 1": "not a number",
		":word + 1": `"abc" is not a number`, ":unset": ":unset has no value", "random(5, 1)": "empty", "random_gaussian(1, 9, 1)": "at least 2",
		"random_zipfian(1, 9, 0.99)": "from 1.001", "random_exponential(1, 9, 0)": "above 0", "permute(1, 0)": "above 0",
		strings.Repeat("(", MaxLength+1): "above the limit",
	} {
		if _, err := evaluate(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func TestIntegersAreExactOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Draw(t, "b")
		for symbol, exact := range map[string]func(z, x, y *big.Int) *big.Int{"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul} {
			want := exact(new(big.Int), big.NewInt(a), big.NewInt(b))
			if got, err := operation(symbol)(engine.Int(a), engine.Int(b)); (err == nil) != want.IsInt64() || err == nil && got.Int != want.Int64() {
				t.Errorf("%s: got %v and %v, want %v", symbol, got, err, want)
			}
		}
	})
}

func TestPermuteIsAPermutation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, seed, seen := rapid.Int64Range(1, 300).Draw(t, "size"), rapid.Int64().Draw(t, "seed"), map[int64]bool{}
		for i := range size {
			v, err := permute([]engine.Value{engine.Int(i - size), engine.Int(size), engine.Int(seed)})
			if err != nil || v.Int < 0 || v.Int >= size || seen[v.Int] {
				t.Fatal(i, v, err)
			}
			seen[v.Int] = true
		}
	})
}

func TestDistributionsFollowTheirFormulas(t *testing.T) {
	normal := func(z float64) float64 { return math.Erf(z / math.Sqrt2) }
	for text, weight := range map[string]func(k float64) float64{
		"random(11, 20)":                 func(float64) float64 { return 1 },
		"random_exponential(11, 20, 3)":  func(k float64) float64 { return math.Exp(-3 * k / 10) },
		"random_gaussian(11, 20, 2.5)":   func(k float64) float64 { return normal(0.5*(k-5)) - normal(0.5*(k-6)) },
		"random_zipfian(11, 20, 1.5)":    func(k float64) float64 { return math.Pow(k, -1.5) },
		"random_zipfian(11, 20, 1.001)":  func(k float64) float64 { return math.Pow(k, -1.001) },
		"11 + permute(random(0, 9), 10)": func(float64) float64 { return 1 },
	} {
		const draws = 40_000
		f, err := compile(text)
		if err != nil {
			t.Fatal(err)
		}
		env, counts, total := newEnv(), map[int64]float64{}, 0.0
		for range draws {
			v, _ := f(env)
			counts[v.Int]++
		}
		for k := 1.0; k <= 10; k++ {
			total += weight(k)
		}
		for value, count := range counts {
			if want := draws * weight(float64(value-10)) / total; len(counts) != 10 || math.Abs(count-want) > 4*math.Sqrt(want) {
				t.Errorf("%s gave %d values, and %d %.0f times, want %.0f", text, len(counts), value, count, want)
			}
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"1 + :seven", "CASE WHEN 1 THEN random(1, 5) END", "not -~1 is not null", "permute(1, 9223372036854775807, 1e30)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := evaluate(text); err == nil && v.Kind == engine.Unset {
			t.Errorf("%q has neither a value nor an error", text)
		}
	})
}
