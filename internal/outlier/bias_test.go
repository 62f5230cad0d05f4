package outlier

import (
	"math"
	"math/rand/v2"
	"testing"
)

// rack measures 20 configurations on three of six hosts each, with 5% noise.
func rack(random *rand.Rand, factorOfA float64) (configurations []map[string]float64) {
	for range 20 {
		level, values := 5*random.Float64(), map[string]float64{}
		for _, host := range random.Perm(6)[:3] {
			name := string(rune('a' + host))
			if values[name] = level + 0.05*random.NormFloat64(); name == "a" {
				values[name] += math.Log(factorOfA)
			}
		}
		configurations = append(configurations, values)
	}
	return configurations
}

func TestBiasesFindTheOddHostAndNoOther(t *testing.T) {
	const racks = 500
	random, alarms, caught, framed := rand.New(rand.NewPCG(1, 1)), 0, 0, 0
	for range racks {
		alarms += min(1, len(Biases(rack(random, 1))))
		found := Biases(rack(random, 0.85))
		if math.Abs(float64(found["a"])+0.15) < 0.06 {
			caught++
		}
		delete(found, "a")
		framed += min(1, len(found))
	}
	t.Logf("of %d racks: %d false alarms, %d caught, %d with another host named", racks, alarms, caught, framed)
	if alarms > racks/50 || caught < racks*9/10 || framed > racks/25 {
		t.Fail()
	}
}
