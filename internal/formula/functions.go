package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"harness/internal/engine"
)

// DefaultSeed is that of the hashes and of permute. It is fixed, so that every run has the same hot rows.
const DefaultSeed = 5432

// Function takes from Least to Most arguments, each an integer or a double.
type Function struct {
	Least, Most int
	Call        func(random *rand.Rand, arguments []engine.Value) (engine.Value, error)
}

func (f Function) arity() string {
	if f.Least == f.Most {
		return fmt.Sprint(f.Least)
	}
	return fmt.Sprintf("%d to %d", f.Least, f.Most)
}

func pure(least, most int, call func([]engine.Value) (engine.Value, error)) Function {
	return Function{least, most, func(_ *rand.Rand, arguments []engine.Value) (engine.Value, error) { return call(arguments) }}
}

func ofDouble(apply func(float64) float64) Function {
	return pure(1, 1, func(a []engine.Value) (engine.Value, error) { return engine.Float(apply(toFloat(a[0]))), nil })
}

func functions() map[string]Function {
	power := pure(2, 2, func(a []engine.Value) (engine.Value, error) {
		return engine.Float(math.Pow(toFloat(a[0]), toFloat(a[1]))), nil
	})
	return map[string]Function{
		"abs": pure(1, 1, func(a []engine.Value) (engine.Value, error) {
			if toFloat(a[0]) < 0 {
				return operation("-")(engine.Int(0), a[0])
			}
			return a[0], nil
		}),
		"int": pure(1, 1, func(a []engine.Value) (engine.Value, error) {
			n, err := toInt(a[0])
			return engine.Int(n), err
		}),
		"double": ofDouble(func(x float64) float64 { return x }),
		"exp":    ofDouble(math.Exp), "ln": ofDouble(math.Log), "sqrt": ofDouble(math.Sqrt),
		"pi":  pure(0, 0, func([]engine.Value) (engine.Value, error) { return engine.Float(math.Pi), nil }),
		"mod": pure(2, 2, func(a []engine.Value) (engine.Value, error) { return remainder(a[0], a[1]) }),
		"pow": power, "power": power,
		"least": extreme(slices.MinFunc), "greatest": extreme(slices.MaxFunc),
		"hash": hashing(murmur2), "hash_murmur2": hashing(murmur2), "hash_fnv1a": hashing(fnv1a),
		"permute":            pure(2, 3, permute),
		"random":             drawing(2, uniform),
		"random_exponential": drawing(3, exponential),
		"random_gaussian":    drawing(3, gaussian),
		"random_zipfian":     drawing(3, zipfian),
	}
}

func extreme(pick func([]engine.Value, func(a, b engine.Value) int) engine.Value) Function {
	const most = 16
	return pure(1, most, func(a []engine.Value) (engine.Value, error) {
		picked := pick(a, compare)
		if slices.ContainsFunc(a, func(v engine.Value) bool { return v.Kind == engine.Double }) {
			return engine.Float(toFloat(picked)), nil
		}
		return picked, nil
	})
}

// seedAt is an argument that may be left out.
func seedAt(arguments []engine.Value, index int) (int64, error) {
	if len(arguments) <= index {
		return DefaultSeed, nil
	}
	return toInt(arguments[index])
}

func hashing(hash func(value, seed uint64) uint64) Function {
	return pure(1, 2, func(a []engine.Value) (engine.Value, error) {
		value, valueErr := toInt(a[0])
		seed, seedErr := seedAt(a, 1)
		return engine.Int(int64(hash(uint64(value), uint64(seed)))), cmp.Or(valueErr, seedErr)
	})
}

// murmur2 is MurmurHash64A of eight bytes.
func murmur2(value, seed uint64) uint64 {
	const multiplier, lengthTimesMultiplier, shift = 0xc6a4a7935bd1e995, 0x35253c9ade8f4ca8, 47
	stir := func(x uint64) uint64 { return x ^ x>>shift }
	return stir(stir((seed^lengthTimesMultiplier^stir(value*multiplier)*multiplier)*multiplier) * multiplier)
}

// fnv1a takes the bytes from the lowest, and has the seed in its offset.
func fnv1a(value, seed uint64) uint64 {
	const offset, prime = 0xcbf29ce484222325, 0x100000001b3
	hash := offset ^ seed
	for shift := 0; shift < 64; shift += 8 {
		hash = (hash ^ value>>shift&0xff) * prime
	}
	return hash
}

// permute is a Feistel network on the least even number of bits that holds the size, applied until its result is in range.
func permute(a []engine.Value) (engine.Value, error) {
	index, indexErr := toInt(a[0])
	size, sizeErr := toInt(a[1])
	seed, seedErr := seedAt(a, 2)
	if size < 1 {
		return null, cmp.Or(sizeErr, errors.New("the size must be above 0"))
	}
	const rounds = 4
	half := (bits.Len64(uint64(size-1)) + 1) / 2
	mask, x := uint64(1)<<half-1, uint64(index%size)
	if index%size < 0 {
		x += uint64(size)
	}
	for first := true; first || x >= uint64(size); first = false {
		left, right := x>>half, x&mask
		for round := range uint64(rounds) {
			left, right = right, left^murmur2(right, uint64(seed)*rounds+round)&mask
		}
		x = left<<half | right
	}
	return engine.Int(int64(x)), cmp.Or(indexErr, seedErr)
}
